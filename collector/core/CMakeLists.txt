hangsight_library(core)
