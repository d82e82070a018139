target_sources(earful_kernel PRIVATE
  block_mixer.cpp
  gather.cpp
  mixer.cpp
  sinc_bank.cpp
  track_pool.cpp)
