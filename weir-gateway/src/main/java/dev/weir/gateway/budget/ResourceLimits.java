package dev.weir.gateway.budget;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.weir.memory.HeapBudget;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.ManagementFactory;

/**
 * What a set of event loops may use.
 *
 * @param memoryBytes for connections, requests, key tables and the cache together
 */
public record ResourceLimits(long memoryBytes, long directBytes, int descriptors) {
  /** For files, logs, stores and the JVM itself. */
  private static final int RESERVED_DESCRIPTORS = 64;

  /** A loop's own buffers, and the partly used chunks of its pool. */
  private static final long DIRECT_BYTES_PER_LOOP = 32 << 20;

  private static final int ADMIN_PARTS = 16;

  /**
   * What this process has. Buffers get less than the JVM allows, because a pool needs slack, and
   * because a container must hold them beside a full heap.
   */
  public static ResourceLimits ofProcess() {
    long direct = Math.min(PlatformDependent.maxDirectMemory() * 2 / 5, HeapBudget.BYTES * 3 / 5);
    long descriptors =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : Integer.MAX_VALUE;
    int usable = (int) Math.min(descriptors - RESERVED_DESCRIPTORS, Integer.MAX_VALUE / 128);
    return new ResourceLimits(HeapBudget.BYTES, direct, Math.max(usable, RESERVED_DESCRIPTORS));
  }

  /** One loop for each core, unless a small container runs on a large machine. */
  public static int affordableLoops() {
    long affordable = Math.max(2, PlatformDependent.maxDirectMemory() / DIRECT_BYTES_PER_LOOP);
    return (int) Math.min(Runtime.getRuntime().availableProcessors(), affordable);
  }

  /** The admin port has a part of its own, so that a flood of traffic leaves it working. */
  public ResourceLimits forAdmin() {
    return new ResourceLimits(
        Math.max(8 << 20, memoryBytes / ADMIN_PARTS),
        Long.MAX_VALUE / 4,
        Math.max(32, descriptors / ADMIN_PARTS));
  }

  public ResourceLimits forTraffic() {
    return new ResourceLimits(memoryBytes, directBytes, descriptors - descriptors / ADMIN_PARTS);
  }
}
