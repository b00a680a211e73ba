hangsight_test(codec LABEL unit USES hangsight_codec)
