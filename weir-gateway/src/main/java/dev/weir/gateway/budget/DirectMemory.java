package dev.weir.gateway.budget;

/** The buffer pool's own figures. */
public interface DirectMemory {
  /** What the pool has taken from the system. It is quick to read. */
  long reservedBytes();

  /** What live buffers take of that. Reading it walks the pool. */
  long pinnedBytes();
}
