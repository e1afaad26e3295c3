package dev.weir.state;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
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
import java.util.UUID;

/** Files that only this user can read, and that a crash cannot leave half written. */
public final class PrivateFiles {
  static final FileAttribute<?> OWN_FILE = permissions("rw-------");
  private static final FileAttribute<?> OWN_FOLDER = permissions("rwx------");

  /** What fills a file. */
  public interface ContentWriter {
    void writeTo(OutputStream out) throws IOException;
  }

  private PrivateFiles() {}

  public static void makeFolder(Path path) throws IOException {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      throw new IOException("its file system has no POSIX permissions");
    }
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path, OWN_FOLDER);
    }
  }

  /** Writes {@code next}, then renames it, so a crash leaves the old file or the new one, whole. */
  public static void replace(Path file, Path next, ContentWriter content) throws IOException {
    Files.deleteIfExists(next);
    try {
      try (FileChannel out = FileChannel.open(next, Set.of(CREATE_NEW, WRITE), OWN_FILE)) {
        content.writeTo(Channels.newOutputStream(out));
        out.force(true);
      }
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(next);
      throw e;
    }
    try (FileChannel entries = FileChannel.open(file.toAbsolutePath().getParent())) {
      entries.force(true);
    }
  }

  /** A name beside this file that no other writer has. */
  public static Path draftOf(Path file) {
    return file.resolveSibling(".weir-" + UUID.randomUUID());
  }

  /** The cause alone, since the JDK's own messages are often just a path. */
  public static String why(IOException e) {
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
