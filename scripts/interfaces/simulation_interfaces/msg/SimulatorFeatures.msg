uint16[] features
string[] spawn_formats
string custom_info
