textures:
  image: param
