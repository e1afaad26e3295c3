package dev.weir.spring;

import org.springframework.boot.WebApplicationType;

class ServletDoorTest extends DoorContract {
  ServletDoorTest() {
    super(WebApplicationType.SERVLET);
  }
}
