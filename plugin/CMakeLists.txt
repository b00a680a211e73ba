hangsight_add_folders(spank probe)
