mod.get_texref("image")  # By name.
