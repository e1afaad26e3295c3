package dev.weir.loader.section;

import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.policy.FixedResponse;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A file that is a response's body. */
final class BodyFileType {
  static final SettingType<FixedResponse.BodyFile> FILE =
      TlsSection.FILE.located().then(BodyFileType::read);

  private BodyFileType() {}

  private static FixedResponse.@Nullable BodyFile read(ValueWithPosition<Path> file) {
    try {
      return new FixedResponse.BodyFile(
          contentType(file.value()), file.slot().readToServe(file.value()));
    } catch (IllegalArgumentException e) {
      file.slot().error(String.valueOf(e.getMessage()));
      return null;
    }
  }

  private static String contentType(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    String extension = name.substring(name.lastIndexOf('.') + 1);
    return switch (extension) {
      case "html", "htm" -> "text/html; charset=utf-8";
      case "txt" -> "text/plain; charset=utf-8";
      case "css", "csv" -> "text/" + extension + "; charset=utf-8";
      case "js" -> "text/javascript; charset=utf-8";
      case "json", "xml", "pdf", "yaml" -> "application/" + extension;
      case "png", "gif", "webp", "jpeg" -> "image/" + extension;
      case "jpg" -> "image/jpeg";
      case "svg" -> "image/svg+xml";
      case "ico" -> "image/x-icon";
      default -> "application/octet-stream";
    };
  }
}
