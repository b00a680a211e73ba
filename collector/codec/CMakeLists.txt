hangsight_library(codec USES hangsight_core nlohmann_json::nlohmann_json)
