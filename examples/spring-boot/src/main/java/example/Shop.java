package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Try: mvn spring-boot:run, and then three times: curl -i localhost:8080/stock/hat */
@SpringBootApplication
@RestController
public class Shop {
  private final Supplier supplier;

  Shop(Supplier supplier) {
    this.supplier = supplier;
  }

  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }

  @GetMapping(path = "/stock/{sku}", produces = "text/plain")
  String stock(@PathVariable String sku) {
    return supplier.stock(sku);
  }

  /** This shop has no accounts, so every guess is wrong. */
  @PostMapping("/login")
  ResponseEntity<Void> login() {
    return ResponseEntity.status(401).build();
  }
}
