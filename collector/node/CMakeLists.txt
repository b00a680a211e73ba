hangsight_library(node USES hangsight_os)
