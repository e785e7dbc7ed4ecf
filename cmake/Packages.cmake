# `cpack` makes a .tar.gz and, where there is dpkg-shlibdeps, a .deb.

install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR TGZ)
find_program(TVCHECK_SHLIBDEPS dpkg-shlibdeps)
if(TVCHECK_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tvcheck maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Proves or refutes the Copy_Traits of CUTLASS and its ports.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
