package dev.weir.spring;

import dev.weir.guard.BadPolicyException;
import dev.weir.guard.EmbeddedWeir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;

/** Finds the application's policy. A file is followed; one inside a jar cannot change. */
final class PolicyLocation {
  private static final List<String> USUAL =
      List.of("config/weir.yaml", "weir.yaml", "classpath:weir.yaml");

  private PolicyLocation() {}

  static EmbeddedWeir load(EmbeddedWeir weir, @Nullable String named, ResourceLoader resources) {
    List<String> places = named == null ? USUAL : List.of(named);
    for (String place : places) {
      if (!place.startsWith("classpath:")) {
        Path file = Path.of(place.replaceFirst("^file:", ""));
        if (Files.exists(file)) {
          return weir.follow(file);
        }
      } else if (resources.getResource(place).exists()) {
        return load(weir, resources.getResource(place), place);
      }
    }
    throw new BadPolicyException(
        "Weir found no policy at "
            + String.join(" or ", places)
            + "; add one, or name it in weir.policy");
  }

  private static EmbeddedWeir load(EmbeddedWeir weir, Resource resource, String name) {
    try {
      return resource.isFile()
          ? weir.follow(resource.getFile().toPath())
          : weir.loadFixed(resource.getContentAsByteArray(), name);
    } catch (IOException e) {
      throw new BadPolicyException(name + ": cannot read the file: " + e.getMessage());
    }
  }
}
