hangsight_library(page USES hangsight_core hangsight_os)
