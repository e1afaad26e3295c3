package dev.weir.bench.soak;

import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Plants faults in the gateways, to show that the checks can fail: looser limits than the soak
 * expects, and an agent that leaks buffers and descriptors and throws.
 */
public final class Sabotage {
  private static final List<InputStream> KEPT = new CopyOnWriteArrayList<>();

  private Sabotage() {}

  static void prepare(Path folder, Map<String, String> variables) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Sabotage.class.getName());
    Path jar = folder.resolve("sabotage.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream code = Sabotage.class.getResourceAsStream("Sabotage.class")) {
      out.putNextEntry(new JarEntry(Sabotage.class.getName().replace('.', '/') + ".class"));
      code.transferTo(out);
    }
    variables.put("WEIR_JAVA_OPTS", Gateway.JVM + " -javaagent:" + jar);
    variables.put("COUNT", "11");
    variables.put("CONCURRENCY", "3");
  }

  public static void premain(String arguments) {
    Thread leaking = new Thread(Sabotage::leak);
    leaking.setDaemon(true);
    leaking.start();
  }

  private static void leak() {
    while (true) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(20));
      ByteBufAllocator.DEFAULT.directBuffer(1);
      try {
        KEPT.add(Files.newInputStream(Path.of("weir.yaml")));
        throw new IOException("planted");
      } catch (IOException e) {
        e.printStackTrace();
      }
    }
  }
}
