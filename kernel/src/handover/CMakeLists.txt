target_sources(earful_kernel PRIVATE
  ring.cpp)
