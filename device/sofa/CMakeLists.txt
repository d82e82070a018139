earful_library(sofa include src/sofa.cpp)
target_link_libraries(earful_sofa PUBLIC earful::kernel)
earful_link_dependencies(sofa)
