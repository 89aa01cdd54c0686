"""The word lists that search uses, in English and Portuguese, folded (no case, no accents)."""

import re
from collections.abc import Iterable

from mini_tars.common.calendar_names import MONTHS, WEEKDAYS
from mini_tars.common.text import fold


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_STOP_WORDS = _words(
    """
    a an the this that these those some any each every all both either such other another many much
    someone somebody something anyone anybody anything
    i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her
    hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing done
    will would shall should can cannot could might must
    and or but nor if then else than so as because while although though whether
    of at by for with about into onto through during to from in on upon
    there here not no too very just also
    """
)
PORTUGUESE_STOP_WORDS = _words(
    """
    o a os as um uma uns umas ao aos de do da dos das dum duma em no na nos nas num numa
    por pelo pela pelos pelas para pra com sobre entre
    eu tu ele ela eles elas voce voces vc me te se lhe lhes lo la los las mim
    meu minha meus minhas seu sua seus suas nosso nossa nossos nossas dele dela deles delas
    este esta estes estas esse essa esses essas aquele aquela aqueles aquelas isto isso aquilo deste
    desta desse dessa neste nesta nesse nessa disso nisso daquele daquela naquele naquela
    algo alguem algum alguma alguns algumas cada outro outra outros outras
    que qual quais quem quando onde como quanto quanta quantos quantas porque cujo cuja
    e ou mas nem pois entao tambem ja so nao muito aqui
    ser sao sou somos era eram foi foram fui sera serao seria seja sejam sendo sido estar estao
    estou estamos estava estavam ta ter tem tenho temos tinha tinham teve ha havia houve
    vai vao vou vamos pode podem posso deve devem devo
    """
)
STOP_WORDS = ENGLISH_STOP_WORDS | PORTUGUESE_STOP_WORDS
NAMES_LIKE_STOP_WORDS = _words("Will Can Ela")  # with their capital

# Verbs that fit any subject. A large collection shows that by idf; one of five facts cannot.
LIGHT_WORDS = _words(
    """
    use uses used using make makes made get gets got take takes took put puts need needs want wants
    usar usa usam usamos usado usada usou utilizar utiliza utilizamos fazer faco faz fazem fazemos
    fez fiz feito ficar fica ficam ficou precisar precisa precisamos querer quer queremos
    """
)

# Forms that no stemmer can reach. Each group starts with the form that the others stand for.
_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
    learn learnt, leave left, lend lent, lose lost, make made, mean meant, meet met,
    override overrode overridden, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
    ride rode ridden, rise rose risen, run ran, say said, see saw seen, seek sought, sell sold,
    send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, stick stuck, swim swam swum, take took taken,
    teach taught, tell told, think thought, throw threw thrown, understand understood,
    wake woke woken, wear wore worn, win won, write wrote written, child children, person people,
    man men, woman women, foot feet, index indices,
    fazer faco facam faz fez fiz feito feita feitos feitas fizemos fizeram,
    dizer digo diz disse dito disseram, pedir peco, perder perco, ouvir ouco, seguir sigo,
    conseguir consigo, subir sobe sobem, trazer trago traz trouxe trouxeram, querer quer quis,
    saber sei soube, escrever escrito escrita, abrir aberto aberta
"""


def _base_forms() -> dict[str, str]:
    base_forms = {}
    for group in _IRREGULAR.split(","):
        base, *forms = group.split()
        for form in forms:
            base_forms[form] = base
    return base_forms


BASE_FORMS = _base_forms()

_WHOLE_MONTH_NAMES = {name for name in MONTHS if len(name) > 3}
TIME_WORDS = {*WEEKDAYS, *_WHOLE_MONTH_NAMES} | _words(
    """
    yesterday today tonight tomorrow ago last next recently day days week weeks weekend month months
    year years
    ontem hoje amanha dia dias semana semanas mes meses ano anos
    """
)
NUMBER_WORDS = _words(
    """
    two three four five six seven eight nine ten twice dozen hundred thousand million
    dois duas tres quatro cinco seis sete oito nove dez cem mil milhao milhoes
    """
)
CHANGE_WORDS = _words(
    """
    now longer anymore instead moved moves switched changed changes replaced replaces dropped
    stopped migrated migrating moving switching renamed migramos migrou
    agora passou passa passamos passaram mudou mudamos trocou trocamos substitui substituiu deixou
    deixamos vez
    """
)

# Words that turn up in any conversation about code, whatever its subject. A memory holds too little
# text to show that "come" and "function" are common and "refund" is not. These are base forms;
# inflections are matched by stem.
ENGLISH_EVERYDAY_WORDS = _words(
    """
    able above actually add after afternoon again against ago ahead almost alone along already
    always answer anyway around ask away back bad before begin behind believe below best better
    between big bit both break bring busy call care case change check clean clear close come
    continue correct couple course day decide different down early easy else end enough even evening
    ever exactly example explain fact far fast feel few find fine finish first follow forget free
    full get give go good great guess half hand happen hard head hear help high hold home hope hour
    idea instead keep kind know large last late later least leave less let life like little live
    long look lose lot low make matter may maybe mean mind minute moment month more morning most
    move name near need never new next nice night nothing now number off often okay old once one
    only open order out over own part people perhaps person pick place plan play please point
    possible pretty probably problem put question quick quite rather read ready real really reason
    remember rest right run same say second see seem set short show side simple since small soon
    sorry sound start stay step still stop stuff sure take talk tell thank thing think three time
    today together tomorrow top try turn two under understand until up use usual wait walk want
    watch way week well whole without wonder word work write wrong year yes yesterday yet
    argument array bug class code comment const data def error fail false file fix function helper
    import index input int item key len line list loop method module none null object output
    parameter pass print refactor remove rename result return self split str string test true type
    update value variable
    """
)
PORTUGUESE_EVERYDAY_WORDS = _words(
    """
    abrir acabar achar acontecer agora ainda ajudar ali amanha ano antes apenas assim ate baixo
    beleza bem boa bom caso causa certo chamar chegar cima claro coisa colocar comecar conseguir
    continuar contar criar dar deixar demais dentro depois dia direito dizer dois duas entender
    entrar errado escrever esperar exemplo explicar facil falar faltar favor fazer fechar ficar fim
    final fora forma gente gostar grande hoje hora ideia igual jeito lado lembrar ler levar logo
    lugar maior mais mal mandar manha meio melhor menor menos mes mesmo mexer minuto momento mostrar
    mudar nada noite nome novo nunca obrigado olhar ontem parar parecer parte passar pedir pegar
    pensar pequeno pergunta pessoa poder ponto pouco precisar primeiro problema pronto proximo quase
    querer rapido responder saber sair seguir segundo sem semana sempre sim simples talvez tarde
    tempo tentar terminar tipo tirar todo trabalhar tres trocar tudo ultimo usar valeu ver verdade
    vez vir voltar
    arquivo classe codigo comentario corrigir dado erro falhar funcao linha lista metodo parametro
    refatorar remover renomear resultado retornar rodar teste texto valor variavel
    """
)

# The folders and file extensions that any repository has.
PATH_WORDS = _words(
    """
    src source lib libs app apps pkg packages internal cmd bin dist components utils index main test
    tests spec docs home users c cpp cs css go h html java js json jsx kt md mjs php py rb rs sh sql
    swift toml ts tsx txt vue yaml yml
    """
)

# What opens a conversation or nudges it on, and says nothing of a task.
SMALL_TALK = _words(
    """
    hi hello hey yo good morning afternoon evening thanks thank please ok okay yes yeah yep sure
    fine great cool ready go ahead continue carry keep going proceed resume next start begin let
    lets help need
    claude codex gemini copilot
    oi ola opa ei ai bom boa dia tarde noite tudo bem obrigado obrigada valeu favor sim beleza certo
    pronto pode vamos la vai continua continuar segue siga seguir prossiga comecar comece frente
    ajuda preciso
    """
)


def portuguese_lead(folded: str) -> int:
    """Return by how many its Portuguese stop words outnumber a folded text's English ones."""
    words = re.findall(r"\w+", folded)
    portuguese = sum(word in PORTUGUESE_STOP_WORDS for word in words)
    english = sum(word in ENGLISH_STOP_WORDS for word in words)
    return portuguese - english


def are_in_portuguese(texts: Iterable[str]) -> bool:
    """Tell whether any of these texts is clearly in Portuguese.

    One word may be a name, or a piece of an address.
    """
    return any(portuguese_lead(fold(text)) > 1 for text in texts)


def says_something(prompt: str) -> bool:
    """Tell whether a prompt has a word beyond greetings and the likes of "go on"."""
    words = (match[0] for match in re.finditer(r"\w\w+", fold(prompt[:1_000])))
    return any(word not in STOP_WORDS and word not in SMALL_TALK for word in words)
