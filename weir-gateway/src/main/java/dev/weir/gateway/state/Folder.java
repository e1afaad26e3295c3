package dev.weir.gateway.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weir.engine.Counts;
import dev.weir.request.Sha256;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A state folder that is open for writing. Each limit has a file, and one byte of the file {@code
 * lock} that says which process may change it. The system frees that when the process ends.
 */
final class Folder implements Closeable {
  private static final FileAttribute<?> OWN_FILE = permissions("rw-------");
  private static final FileAttribute<?> OWN_FOLDER = permissions("rwx------");

  final Path path;
  private final FileChannel locks;

  Folder(Path path) throws IOException {
    this.path = path;
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path, OWN_FOLDER);
    }
    if (!Files.isWritable(path)) {
      throw new AccessDeniedException(path.toString());
    }
    locks = FileChannel.open(path.resolve("lock"), Set.of(CREATE, WRITE), OWN_FILE);
  }

  static Path fileOf(Path folder, String limit) {
    return folder.resolve(StateFiles.fileName(limit, limit) + ".state");
  }

  /** Null while another gateway saves this limit. */
  @Nullable FileLock tryLock(String limit) throws IOException {
    long place = ByteBuffer.wrap(Sha256.of(limit.getBytes(UTF_8))).getLong() >>> 2;
    try {
      return locks.tryLock(place, 1, false);
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  /** A crash at any moment leaves the old file or the new one, whole. */
  void replace(Path file, Counts counts) throws IOException {
    Path next = file.resolveSibling(file.getFileName() + ".new");
    Files.deleteIfExists(next);
    try (FileChannel out = FileChannel.open(next, Set.of(CREATE_NEW, WRITE), OWN_FILE)) {
      Format.write(counts, Channels.newOutputStream(out));
      out.force(true);
    } catch (IOException e) {
      Files.deleteIfExists(next);
      throw e;
    }
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel entries = FileChannel.open(path)) {
      entries.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    locks.close();
  }

  /** The cause alone, since the JDK's own messages are often just a path. */
  static String why(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (e instanceof FileAlreadyExistsException exists) {
      return exists.getFile() + " is not a folder";
    }
    if (e instanceof NoSuchFileException) {
      return "there is no such folder";
    }
    return String.valueOf(e instanceof FileSystemException f ? f.getReason() : e.getMessage());
  }

  private static FileAttribute<?> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }
}
