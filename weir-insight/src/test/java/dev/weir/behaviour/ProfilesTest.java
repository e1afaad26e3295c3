package dev.weir.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProfilesTest {
  @Test
  void theHalfThatIsWorthLeastIsForgottenWithTheEarliestFirstAmongEquals() {
    Profiles profiles = new Profiles(profile -> profile.requests);
    profiles.add(request("c0"));
    for (int i = 0; i <= Profiles.CAPACITY; i++) {
      profiles.add(request("c" + i));
    }
    assertThat(profiles.all()).hasSize(Profiles.CAPACITY / 2 + 1);
    assertThat(profiles.all().subList(0, 2))
        .extracting(profile -> profile.caller)
        .containsExactly("c0", "c50001");
    assertThat(profiles.add(request("c0")).requests).isEqualTo(3);
    assertThat(profiles.add(request("c1")).requests).isEqualTo(1);
  }

  @Test
  void anActionIsShortAndPrintableWhateverWasSent() {
    String word = "x".repeat(40);
    Actions actions = new Actions();
    assertThat(actions.of(word + word, ("/" + word).repeat(9)))
        .isEqualTo(word + " " + ("/" + word).repeat(6) + "/**");
    assertThat(actions.of("GET", "/caf\u00e9/42/a-b-c")).isEqualTo("GET /caf?/{id}/{name}");
  }

  private static Sighting request(String caller) {
    return new Sighting(caller, 0, "GET", "/", 200);
  }
}
