hangsight_library(report_scenes SOURCES scenes.cpp USES hangsight_core)
target_include_directories(hangsight_report_scenes PRIVATE ..)

hangsight_test(report LABEL unit SOURCES report_test.cpp stack_tree_test.cpp USES hangsight_cli hangsight_report_scenes)
hangsight_test(show LABEL integration SOURCES page_test.cpp show_test.cpp USES hangsight_cli hangsight_report_scenes
  NEEDS hangsight)
