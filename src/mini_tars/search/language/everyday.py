"""Words that turn up in any conversation about code, whatever its subject.

A memory holds too little text to show that "come" and "function" are common and "refund" is not.
The lists give base forms, folded; inflections are matched by stem.
"""

from functools import cache

from mini_tars.search.language import stemming

ENGLISH = """
    able above actually add after afternoon again against ago ahead almost alone along already always answer anyway
    around ask away back bad before begin behind believe below best better between big bit both break bring busy call
    care case change check clean clear close come continue correct couple course day decide different down early easy
    else end enough even evening ever exactly example explain fact far fast feel few find fine finish first follow
    forget free full get give go good great guess half hand happen hard head hear help high hold home hope hour idea
    instead keep kind know large last late later least leave less let life like little live long look lose lot low
    make matter may maybe mean mind minute moment month more morning most move name near need never new next nice
    night nothing now number off often okay old once one only open order out over own part people perhaps person pick
    place plan play please point possible pretty probably problem put question quick quite rather read ready real
    really reason remember rest right run same say second see seem set short show side simple since small soon sorry
    sound start stay step still stop stuff sure take talk tell thank thing think three time today together tomorrow
    top try turn two under understand until up use usual wait walk want watch way week well whole without wonder word
    work write wrong year yes yesterday yet
    argument array bug class code comment const data def error fail false file fix function helper import index input
    int item key len line list loop method module none null object output parameter pass print refactor remove rename
    result return self split str string test true type update value variable
""".split()
PORTUGUESE = """
    abrir acabar achar acontecer agora ainda ajudar ali amanha ano antes apenas assim ate baixo beleza bem boa bom
    caso causa certo chamar chegar cima claro coisa colocar comecar conseguir continuar contar criar dar deixar demais
    dentro depois dia direito dizer dois duas entender entrar errado escrever esperar exemplo explicar facil falar
    faltar favor fazer fechar ficar fim final fora forma gente gostar grande hoje hora ideia igual jeito lado lembrar
    ler levar logo lugar maior mais mal mandar manha meio melhor menor menos mes mesmo mexer minuto momento mostrar
    mudar nada noite nome novo nunca obrigado olhar ontem parar parecer parte passar pedir pegar pensar pequeno
    pergunta pessoa poder ponto pouco precisar primeiro problema pronto proximo quase querer rapido responder saber
    sair seguir segundo sem semana sempre sim simples talvez tarde tempo tentar terminar tipo tirar todo trabalhar
    tres trocar tudo ultimo usar valeu ver verdade vez vir voltar
    arquivo classe codigo comentario corrigir dado erro falhar funcao linha lista metodo parametro refatorar remover
    renomear resultado retornar rodar teste texto valor variavel
""".split()


def among(terms: list[str], language: str | None) -> list[bool]:
    """Which of `terms` are everyday words of that language, or of either if it is not known."""
    common_english, common_portuguese = _stems()
    return [
        (language != "pt" and english in common_english) or (language != "en" and portuguese in common_portuguese)
        for english, portuguese in zip(*stemming.stems(terms), strict=True)
    ]


@cache
def _stems() -> tuple[set[str], set[str]]:
    return set(stemming.stems(ENGLISH)[0]), set(stemming.stems(PORTUGUESE)[1])
