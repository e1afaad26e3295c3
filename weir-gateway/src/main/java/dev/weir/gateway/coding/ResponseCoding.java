package dev.weir.gateway.coding;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.github.luben.zstd.util.Native;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The codings that Weir compresses with, in the order that it prefers them. */
public enum ResponseCoding {
  ZSTD("zstd", 1408 * 1024),
  BROTLI("br", 3072 * 1024),
  GZIP("gzip", 272 * 1024);

  private final String token;
  private final int nativeBytes;

  ResponseCoding(String token, int nativeBytes) {
    this.token = token;
    this.nativeBytes = nativeBytes;
  }

  /** Those that work on this machine. The first call unpacks their libraries, so it may block. */
  public static List<ResponseCoding> available() {
    return LoadedCodings.ALL;
  }

  /** Its name in {@code Content-Encoding}. */
  public String token() {
    return token;
  }

  /** The most that one of its compressors holds. */
  public int nativeBytes() {
    return nativeBytes;
  }

  Compressor open() throws IOException {
    return switch (this) {
      case ZSTD -> new ZstdCompressor();
      case BROTLI -> new BrotliCompressor();
      case GZIP -> new GzipCompressor();
    };
  }

  private boolean load() {
    try {
      switch (this) {
        case ZSTD -> Native.load();
        case BROTLI -> Brotli4jLoader.ensureAvailability();
        case GZIP -> {}
      }
      return true;
    } catch (LinkageError | RuntimeException e) {
      LoggerFactory.getLogger(ResponseCoding.class)
          .warn("compress: {} is not offered, since its native library cannot be loaded", token);
      return false;
    }
  }

  private static final class LoadedCodings {
    static final List<ResponseCoding> ALL =
        Arrays.stream(values()).filter(ResponseCoding::load).toList();
  }
}
