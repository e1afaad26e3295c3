package example;

import dev.weir.spring.Guarded;
import org.springframework.stereotype.Service;

/** Stands for a partner's API, which may be asked about each item twice a minute. */
@Service
public class Supplier {
  @Guarded(route = "supplier", key = "#sku", fallback = "unknown")
  public String stock(String sku) {
    return "7 of " + sku;
  }

  String unknown(String sku, Exception cause) {
    return "ask later about " + sku;
  }
}
