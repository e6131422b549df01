# SPDX-License-Identifier: Apache-2.0
# Stands in for AMD's tools under tclsh: it records their commands in calls.txt, and does nothing.
# Any other command is an error. $FAIL_AT names one to fail, and $REPORT is what synthesis writes.
proc record {args} {
  set log [open calls.txt a]
  puts $log [join $args \t]
  close $log
  if {[lindex $args 0] eq $::env(FAIL_AT)} { error "$::env(FAIL_AT) failed" }
}

foreach command {
  open_project add_files set_top open_solution set_part create_clock config_compile csim_design
  cosim_design export_design
} {
  interp alias {} $command {} record $command
}

proc csynth_design {} {
  record csynth_design
  if {$::env(REPORT) eq ""} return
  file mkdir project/solution/syn/report
  set report [open project/solution/syn/report/${::top}_csynth.xml w]
  puts $report $::env(REPORT)
  close $report
}

source [lindex $argv end]
