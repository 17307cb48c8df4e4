# The tools that fit the shipped networks. README.md says how to run them.
foreach(tool fit_links fit_risks)
  add_executable(${tool} ${tool}.c recording.c)
  target_link_libraries(${tool} PRIVATE searchlight_daemon)
endforeach()
