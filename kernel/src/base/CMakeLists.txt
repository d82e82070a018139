target_sources(earful_kernel PRIVATE
  checks.cpp)
