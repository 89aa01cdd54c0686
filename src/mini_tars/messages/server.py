"""What the server says about a message that reaches no tool."""

from mini_tars.messages import Refusal

MESSAGE_TOO_LARGE = Refusal(
    "text_too_long",
    "The message is over the limit of {megabytes} MiB. Send its content in smaller parts.",
    "A mensagem passa do limite de {megabytes} MiB. Envie o conteúdo em partes menores.",
)
