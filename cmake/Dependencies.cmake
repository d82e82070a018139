# What the optional libraries link. This file is installed too, since whoever links a static earful needs the same.
# Each dependency is a target that the project already has, or else a CMake package, or else a pkg-config module.

set(_earful_files_needs sndfile ogg vorbis vorbisenc opus)
set(_earful_banks_needs toml)
set(_earful_sofa_needs mysofa)
set(_earful_device_needs portaudio)

# A package's name and targets vary with its version and its packager. The first that exists is taken.
set(_earful_sndfile PACKAGES SndFile TARGETS SndFile::sndfile MODULE sndfile VERSION 1.1 DEBIAN libsndfile1-dev)
set(_earful_ogg PACKAGES Ogg TARGETS Ogg::ogg MODULE ogg DEBIAN libogg-dev)
set(_earful_vorbis PACKAGES Vorbis TARGETS Vorbis::vorbis MODULE vorbis DEBIAN libvorbis-dev)
set(_earful_vorbisenc PACKAGES Vorbis TARGETS Vorbis::vorbisenc MODULE vorbisenc DEBIAN libvorbis-dev)
set(_earful_opus PACKAGES Opus TARGETS Opus::opus MODULE opus DEBIAN libopus-dev)
set(_earful_toml PACKAGES tomlplusplus TARGETS tomlplusplus::tomlplusplus
  MODULE tomlplusplus VERSION 3.3 DEBIAN libtomlplusplus-dev)
set(_earful_mysofa PACKAGES mysofa ANY_PACKAGE_VERSION TARGETS mysofa::mysofa-shared mysofa::mysofa-static
  MODULE libmysofa VERSION 1.3 DEBIAN libmysofa-dev)
set(_earful_portaudio PACKAGES portaudio PortAudio
  TARGETS PortAudio::PortAudio PortAudio::portaudio portaudio::portaudio portaudio portaudio_static
  MODULE portaudio-2.0 DEBIAN portaudio19-dev)

function(_earful_first_target result)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      set(${result} ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

# Makes the target earful_needs::<name>, or sets `missing` to what to install. An installed earful names only that target,
# so its user may have the dependency in another way than its builder had.
function(_earful_find_dependency name)
  if(TARGET earful_needs::${name})
    return()
  endif()
  cmake_parse_arguments(known ANY_PACKAGE_VERSION "MODULE;VERSION;DEBIAN" "PACKAGES;TARGETS" ${_earful_${name}})
  set(package_version ${known_VERSION})
  if(known_ANY_PACKAGE_VERSION)  # for a package that may not tell its version
    set(package_version "")
  endif()

  _earful_first_target(provider ${known_TARGETS})
  foreach(package IN LISTS known_PACKAGES)
    if(NOT provider)
      find_package(${package} ${package_version} CONFIG QUIET)
      _earful_first_target(provider ${known_TARGETS})
    endif()
  endforeach()
  if(NOT provider)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
      string(JOIN ">=" module ${known_MODULE} ${known_VERSION})
      pkg_check_modules(earful_pc_${name} QUIET IMPORTED_TARGET ${module})
      _earful_first_target(provider PkgConfig::earful_pc_${name})
    endif()
  endif()

  if(provider)
    add_library(earful_needs::${name} INTERFACE IMPORTED)
    set_target_properties(earful_needs::${name} PROPERTIES INTERFACE_LINK_LIBRARIES ${provider})
    return()
  endif()
  list(GET known_PACKAGES 0 package)
  string(JOIN " " wanted ${known_MODULE} ${known_VERSION})
  string(CONCAT cause "${wanted}, and found neither the CMake package ${package} nor the pkg-config module ${known_MODULE}. "
    "On Debian or Ubuntu: apt install pkg-config ${known_DEBIAN}")
  set(missing "${cause}" PARENT_SCOPE)
endfunction()

# Finds all that earful::<library> links. Sets `needed` to the targets, and `missing` to a message or to nothing.
function(earful_find_dependencies library)
  set(missing "")
  set(needed "")
  foreach(name IN LISTS _earful_${library}_needs)
    _earful_find_dependency(${name})
    if(missing)
      set(missing "earful::${library} needs ${missing}")
      break()
    endif()
    list(APPEND needed earful_needs::${name})
  endforeach()
  set(missing "${missing}" PARENT_SCOPE)
  set(needed ${needed} PARENT_SCOPE)
endfunction()
