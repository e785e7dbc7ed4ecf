# Writes FILES (joined by |) to OUTPUT, as the C array SYMBOL of base/embedded.h.

string(REPLACE "|" ";" files "${FILES}")
set(arrays "")
set(rows "")
set(i 0)
foreach(path IN LISTS files)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static _Alignas(16) const unsigned char file${i}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)file${i}, sizeof file${i} - 1},\n")
  math(EXPR i "${i} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
  "const tv_embedded ${SYMBOL}[] = {\n${rows}    {0},\n};\n")
