package dev.weir.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file that a command's option names for it to write. It is never one of the inputs. */
abstract class OutputFile {
  final Path path;
  final Path folder;

  /**
   * Checks the place, before any long work.
   *
   * @param inputs the files that the command reads; {@code -} is standard input
   * @throws BadInputException if nothing can or may be written there
   */
  OutputFile(Path path, String option, List<String> inputs) {
    this.path = path;
    Path parent = path.toAbsolutePath().getParent();
    if (path.toString().equals("-")) {
      throw failure(path, option + " needs the name of a file");
    }
    if (parent == null || Files.isDirectory(path)) {
      throw failure(path, "it is a folder");
    }
    if (!Files.isDirectory(parent)) {
      throw failure(path, "there is no folder " + parent);
    }
    if (!Files.isWritable(Files.exists(path) ? path : parent)) {
      throw failure(path, "permission denied");
    }
    this.folder = parent;
    try {
      for (String name : Files.isRegularFile(path) ? inputs : List.<String>of()) {
        Path input = Path.of(name.equals("-") ? "/dev/stdin" : name);
        if (Files.exists(input) && Files.isSameFile(input, path)) {
          throw failure(path, "it is an input; give " + option + " another file");
        }
      }
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  static BadInputException failure(Path path, IOException e) {
    return failure(
        path,
        e instanceof AccessDeniedException
            ? "permission denied"
            : e instanceof FileSystemException named && named.getReason() != null
                ? named.getReason()
                : String.valueOf(e.getMessage()));
  }

  static BadInputException failure(Path path, String cause) {
    return new BadInputException(path + ": cannot be written: " + cause);
  }
}
