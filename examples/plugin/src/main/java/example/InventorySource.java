package example;

import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Asks a service of your own for an upstream's servers, which it gives one to a line. */
public final class InventorySource implements ServerSource {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  @Override
  public Set<String> schemes() {
    return Set.of("inventory");
  }

  @Override
  public List<DiscoveredServer> read(ServiceQuery query) throws IOException {
    URI url = URI.create(query.url().replaceFirst("inventory", "http") + "/" + query.service());
    HttpRequest request = HttpRequest.newBuilder(url).timeout(Duration.ofSeconds(3)).build();
    HttpResponse<String> response = CLIENT.sendAsync(request, BodyHandlers.ofString()).join();
    if (response.statusCode() != 200) {
      throw new IOException("it responded with " + response.statusCode());
    }
    return response.body().lines().map(line -> new DiscoveredServer(line, 1)).toList();
  }
}
