package dev.weir.cli;

import dev.weir.plugin.policy.PolicyStore;
import dev.weir.plugin.policy.PolicyStoreProvider;
import dev.weir.plugin.policy.PolicyStoreSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A user's own policy store, at {@code folder:///PATH}: a file for each key, for one writer. */
public final class FolderPolicyStore implements PolicyStoreProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("folder");
  }

  @Override
  public String name() {
    return "folder";
  }

  @Override
  public PolicyStore open(PolicyStoreSettings settings) {
    return new Keys(Path.of(settings.endpoints().get(0).getPath()));
  }

  private record Keys(Path folder) implements PolicyStore {
    @Override
    public Entry get(String key) throws IOException {
      Path file = fileOf(key);
      if (!Files.exists(file)) {
        return null;
      }
      byte[] value = Files.readAllBytes(file);
      return new Entry(key, value, 1 + Integer.toUnsignedLong(Arrays.hashCode(value)));
    }

    @Override
    public List<Entry> list(String prefix) throws IOException {
      List<Entry> entries = new ArrayList<>();
      for (String name : folder.toFile().list()) {
        String key = name.replace('+', '/');
        if (key.startsWith(prefix)) {
          entries.add(get(key));
        }
      }
      return entries;
    }

    @Override
    public boolean commit(String key, long revision, Map<String, String> puts, List<String> deletes)
        throws IOException {
      Entry now = get(key);
      if ((now == null ? 0 : now.revision()) != revision) {
        return false;
      }
      // Readers start from the guarded key, so it is written last.
      for (String name :
          puts.keySet().stream().sorted(Comparator.comparing(key::equals)).toList()) {
        Path draft = Files.writeString(folder.resolve("draft"), puts.get(name));
        Files.move(draft, fileOf(name), StandardCopyOption.ATOMIC_MOVE);
      }
      for (String name : deletes) {
        Files.deleteIfExists(fileOf(name));
      }
      return true;
    }

    private Path fileOf(String key) {
      return folder.resolve(key.replace('/', '+'));
    }
  }
}
