package dev.weir.suggest;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records that are written once and read in order any number of times. What does not fit in one
 * buffer goes to a temporary file, which only its owner can read and which ends with the process. A
 * fault of that file is an {@link UncheckedIOException}.
 */
final class RecordSpillFile implements AutoCloseable {
  private final ByteBuffer latest;
  private final List<Integer> spilledLengths = new ArrayList<>();
  private @Nullable FileChannel file;

  /** No record may be longer than the buffer. */
  RecordSpillFile(int bufferBytes) {
    latest = ByteBuffer.allocate(bufferBytes);
  }

  /** Where to put a record of at most this length. */
  ByteBuffer append(int bytes) {
    if (latest.remaining() < bytes) {
      try {
        spill();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return latest;
  }

  private void spill() throws IOException {
    if (file == null) {
      file =
          FileChannel.open(Files.createTempFile("weir-", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
    }
    spilledLengths.add(latest.flip().remaining());
    while (latest.hasRemaining()) {
      file.write(latest);
    }
    latest.clear();
  }

  /** Each call of the reader must take exactly one record from the buffer. */
  void forEach(Consumer<ByteBuffer> reader) {
    if (file != null) {
      ByteBuffer chunk = ByteBuffer.allocate(latest.capacity());
      long position = 0;
      for (int length : spilledLengths) {
        fill(chunk.clear().limit(length), file, position);
        drain(chunk, reader);
        position += length;
      }
    }
    drain(latest.duplicate(), reader);
  }

  private static void fill(ByteBuffer chunk, FileChannel file, long position) {
    try {
      while (chunk.hasRemaining()) {
        if (file.read(chunk, position + chunk.position()) < 0) {
          throw new EOFException("it was cut short");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void drain(ByteBuffer filled, Consumer<ByteBuffer> reader) {
    filled.flip();
    while (filled.hasRemaining()) {
      reader.accept(filled);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
