# SPDX-License-Identifier: Apache-2.0
# Vivado's batch flow, after part, top, generics, sources and pins are set. Never run in Vivado.
read_verilog -sv $sources
read_xdc $pins

set options {}
foreach generic $generics { lappend options -generic $generic }
synth_design -top $top -part $part {*}$options
opt_design
place_design
phys_opt_design
route_design
report_utilization -file utilization.txt
report_timing_summary -file timing.txt

# Vivado writes a bitstream whether or not timing is met.
foreach check {setup hold} {
  set slack($check) [get_property SLACK [get_timing_paths -$check -max_paths 1]]
  if {$slack($check) < 0} { error "$check timing is missed by $slack($check) ns: see timing.txt" }
}
write_bitstream -force kemcore.bit

proc count {pattern} { llength [get_cells -quiet -hierarchical -filter "REF_NAME =~ $pattern"] }
set figures [open figures.json w]
puts $figures [format \
  {{"slack_ns": %s, "luts": %d, "ffs": %d, "dsps": %d, "brams": %d, "tools": {"vivado": "%s"}}} \
  $slack(setup) [count LUT?] [count FD??] [count DSP48*] \
  [expr {[count RAMB18*] + 2 * [count RAMB36*]}] [version -short]]
close $figures
