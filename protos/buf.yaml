version: v2
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC, COMMENT_MESSAGE, COMMENT_ENUM, COMMENT_FIELD]
  # The Open Inference Protocol's names are fixed by its specification.
  ignore: [inference]
