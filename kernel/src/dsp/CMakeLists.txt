target_sources(earful_kernel PRIVATE
  compressor.cpp
  echo.cpp
  effect.cpp
  effect_runner.cpp
  equalizer.cpp
  loudness_meter.cpp
  measure.cpp
  output_limiter.cpp
  reverb.cpp
  reverb_design.cpp
  true_peak.cpp)
