package dev.weir.spring;

import org.springframework.boot.WebApplicationType;

class ReactiveDoorTest extends DoorContract {
  ReactiveDoorTest() {
    super(WebApplicationType.REACTIVE);
  }
}
