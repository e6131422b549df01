links/kemcore_link_pkg.sv
links/kemcore_frame_rx.sv
links/kemcore_frame_tx.sv
links/kemcore_link.sv
links/kemcore_framed_top.sv
links/kemcore_uart.sv
links/kemcore_uart_top.sv
