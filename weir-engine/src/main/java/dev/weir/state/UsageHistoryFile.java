package dev.weir.state;

import dev.weir.scale.learn.LearnedRate;
import dev.weir.scale.learn.UsageHistory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The file that keeps what one limit has learnt from. It needs no lock: two processes on one folder
 * each write a whole history, and either will do.
 */
final class UsageHistoryFile {
  private final Path folder;
  private final Path path;
  private final LearnedRate learned;
  private UsageHistory saved;

  /** Whether the file holds a history that this process cannot read, and so must not replace. */
  private boolean leftAlone;

  private boolean failing;

  /** Gives the limit what the file holds. */
  UsageHistoryFile(Path folder, LearnedRate learned) {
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
      learned.warn(
          "its history is NOT SAVED: cannot read %s: %s".formatted(path, PrivateFiles.why(e)));
    }
    this.saved = isNew ? learned.history() : UsageHistory.empty(1);
  }

  /** Saves the history if it has changed. */
  @SuppressWarnings("ReferenceEquality") // A history is immutable.
  void save() {
    UsageHistory history = learned.history();
    if (leftAlone || history == saved || history.known() == 0) {
      return;
    }
    try {
      PrivateFiles.makeFolder(folder);
      PrivateFiles.replace(
          path, PrivateFiles.draftOf(path), out -> out.write(UsageHistoryFormat.write(history)));
      saved = history;
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        learned.warn(
            "its history is NOT SAVED: cannot write %s: %s. Weir keeps trying"
                .formatted(path, PrivateFiles.why(e)));
      }
      failing = true;
    }
  }

  private void recall() throws IOException {
    try (InputStream in = Files.newInputStream(path)) {
      learned.recall(UsageHistoryFormat.read(in.readNBytes(UsageHistoryFormat.MOST_BYTES)));
    } catch (LimitFileFormat.DamagedLimitFileException e) {
      Path aside = path.resolveSibling(path.getFileName() + ".damaged");
      Files.move(path, aside, StandardCopyOption.REPLACE_EXISTING);
      learned.warn(
          "it learns from scratch, as its history is damaged (%s). The file is set aside as %s"
              .formatted(e.getMessage(), aside));
    } catch (LimitFileFormat.NewerLimitFileException e) {
      leftAlone = true;
      learned.warn(
          ("it learns from scratch and its history is NOT SAVED, as a newer version of Weir"
                  + " wrote %s. Run that version, or remove the file and restart")
              .formatted(path));
    }
  }
}
