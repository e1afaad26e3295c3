package dev.weir.gateway.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last good thing that some files have held. Any thread may read it; one thread polls. */
final class WatchedTlsFiles<T> {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateLoader.class);

  interface SnapshotLoader<T> {
    T load(TlsFileSnapshot files) throws IOException;
  }

  private final List<Path> files;
  private final SnapshotLoader<T> loader;
  private volatile T current;
  private TlsFileSnapshot tried;
  private TlsFileSnapshot seen;

  WatchedTlsFiles(List<Path> files, SnapshotLoader<T> loader) throws IOException {
    this.files = files;
    this.loader = loader;
    tried = TlsFileSnapshot.of(files);
    seen = tried;
    current = loader.load(tried);
  }

  T get() {
    return current;
  }

  /** Content counts once two looks agree, since a pair is not replaced in one step. */
  void poll() {
    TlsFileSnapshot content = TlsFileSnapshot.of(files);
    boolean steady = content.equals(seen);
    seen = content;
    if (!steady || content.equals(tried)) {
      return;
    }
    tried = content;
    try {
      current = loader.load(content);
      LOG.info("Reloaded the certificates of {}", files);
    } catch (IOException e) {
      LOG.error("Certificates were not reloaded; the last good ones serve. {}", e.getMessage());
    } catch (RuntimeException e) {
      LOG.error("{} were not reloaded, after an unexpected error", files, e);
    }
  }
}
