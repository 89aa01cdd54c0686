"""Closed word classes of English and Portuguese, folded (no case, no accents)."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_STOP_WORDS = _words(
    """a an the this that these those some any each every all both either such other another
    i me my mine myself we us our ours ourselves you your yours yourself he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing done
    will would shall should can cannot could might must
    and or but nor if then else than so as because while although though whether
    of at by for with about into onto through during to from in on upon
    there here not no too very just also"""
)
PORTUGUESE_STOP_WORDS = _words(
    """o a os as um uma uns umas ao aos de do da dos das dum duma em no na nos nas num numa
    por pelo pela pelos pelas para pra pro com sobre entre
    eu tu ele ela eles elas voce voces vc me te se lhe lhes lo la los las mim
    meu minha meus minhas seu sua seus suas nosso nossa nossos nossas dele dela deles delas
    este esta estes estas esse essa esses essas aquele aquela aqueles aquelas isto isso aquilo
    deste desta desse dessa neste nesta nesse nessa disso nisso daquele daquela naquele naquela
    algum alguma alguns algumas cada outro outra outros outras
    que qual quais quem quando onde como quanto quanta quantos quantas porque cujo cuja
    e ou mas nem pois entao tambem ja so nao muito aqui
    ser sao sou somos era eram foi foram fui sera serao seria seja sejam sendo sido
    estar estao estou estamos estava estavam ta ter tem tenho temos tinha tinham teve ha havia houve
    vai vao vou vamos pode podem posso deve devem devo"""
)
STOP_WORDS = ENGLISH_STOP_WORDS | PORTUGUESE_STOP_WORDS
