earful_require(EARFUL_MYSOFA libmysofa>=1.3 libmysofa-dev EARFUL_SOFA)
earful_library(sofa include src/sofa.cpp)
target_link_libraries(earful_sofa PUBLIC earful::kernel PRIVATE PkgConfig::EARFUL_MYSOFA)
