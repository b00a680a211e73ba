// How a rank's page reaches the agent. On entering MPI_Init the probe connects to the socket without
// blocking, sends one byte with the page's descriptor, and closes the connection. It keeps the descriptor
// open, so that an agent which starts later finds the page under /proc/PID/fd.
#pragma once

namespace hangsight::abi {

// Holds the path of a SOCK_SEQPACKET socket, or '@' and its abstract name.
inline constexpr char socket_variable[] = "HANGSIGHT_SOCKET";

// Holds the id of a process that may trace this one, as may its descendants. Only `hangsight run` sets it.
inline constexpr char tracer_variable[] = "HANGSIGHT_TRACER";

// Within RunDir.
inline constexpr char socket_name[] = "agent.socket";

// The name of the memfd.
inline constexpr char page_name[] = "hangsight-page";

// Within the private folder. ld.so expands $LIB, which gives 32-bit programs an empty library.
inline constexpr char probe_preload[] = "$LIB/libhangsight_probe.so";

// A rank's number and its world's size before MPI_Init has returned. The first that is set counts.
inline constexpr const char* rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
inline constexpr const char* size_variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};

}  // namespace hangsight::abi
