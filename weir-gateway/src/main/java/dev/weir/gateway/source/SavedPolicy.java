package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.state.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A version with its text, as a file in the state folder holds it. */
public record SavedPolicy(PolicyVersion version, String text) {
  /** An exception's message goes on from the file's name. */
  public static SavedPolicy read(Path file) throws IOException {
    byte[] json;
    try {
      json = Files.readAllBytes(file);
    } catch (IOException e) {
      throw new IOException("cannot be read: " + PrivateFiles.why(e), e);
    }
    Map<?, ?> members = PolicyVersion.parse(json);
    PolicyVersion version = PolicyVersion.from(members);
    if (members.get("text") instanceof String text
        && PolicyVersion.hashOf(text).equals(version.hash())) {
      return new SavedPolicy(version, text);
    }
    throw PolicyVersion.damaged();
  }

  public void write(Path file) throws IOException {
    PrivateFiles.makeFolder(requireNonNull(file.getParent()));
    byte[] json = version.stored().with("text", text).json().getBytes(UTF_8);
    PrivateFiles.replace(file, PrivateFiles.draftOf(file), out -> out.write(json));
  }

  @Override
  public String toString() {
    return version.toString();
  }
}
