package dev.weir.state;

import dev.weir.scale.History;
import dev.weir.scale.Learned;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The file that keeps what one limit has learnt from. It needs no lock: two processes on one folder
 * each write a whole history, and either will do.
 */
final class HistoryFile {
  private final Path folder;
  private final Path path;
  private final Learned learned;
  private History saved;

  /** Whether the file holds a history that this process cannot read, and so must not replace. */
  private boolean leftAlone;

  private boolean failing;

  /** Gives the limit what the file holds. */
  HistoryFile(Path folder, Learned learned) {
    this.folder = folder;
    this.learned = learned;
    String name = StateFiles.fileName(learned.limit().fullName(), learned.identity());
    this.path = folder.resolve(name + ".history");
    boolean isNew = learned.history().known() == 0;
    try {
      if (Files.exists(path)) {
        recall();
      }
    } catch (IOException e) {
      leftAlone = true;
      learned.warn("its history is NOT SAVED: cannot read %s: %s".formatted(path, Disk.why(e)));
    }
    this.saved = isNew ? learned.history() : History.empty(1);
  }

  /** Saves the history if it has changed. */
  @SuppressWarnings("ReferenceEquality") // A history is immutable.
  void save() {
    History history = learned.history();
    if (leftAlone || history == saved || history.known() == 0) {
      return;
    }
    try {
      Disk.makeFolder(folder);
      Disk.replace(path, Disk.draftOf(path), out -> out.write(HistoryFormat.write(history)));
      saved = history;
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        learned.warn(
            "its history is NOT SAVED: cannot write %s: %s. Weir keeps trying"
                .formatted(path, Disk.why(e)));
      }
      failing = true;
    }
  }

  private void recall() throws IOException {
    try (InputStream in = Files.newInputStream(path)) {
      learned.recall(HistoryFormat.read(in.readNBytes(HistoryFormat.MOST_BYTES)));
    } catch (Format.DamagedException e) {
      Path aside = path.resolveSibling(path.getFileName() + ".damaged");
      Files.move(path, aside, StandardCopyOption.REPLACE_EXISTING);
      learned.warn(
          "it learns afresh, as its history is damaged (%s). The file is set aside as %s"
              .formatted(e.getMessage(), aside));
    } catch (Format.NewerException e) {
      leftAlone = true;
      learned.warn(
          ("it learns afresh and its history is NOT SAVED, as a newer version of Weir wrote %s."
                  + " Run that version, or remove the file and restart")
              .formatted(path));
    }
  }
}
