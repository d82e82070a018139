target_sources(earful_kernel PRIVATE
  ear_filters.cpp
  fourier.cpp
  head_table.cpp
  hrtf.cpp
  kemar.cpp
  levelling.cpp)
