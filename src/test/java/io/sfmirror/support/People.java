package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Contacts with personal data, and the hashes that are expected for it. */
public final class People {
  public static final String KEY = "a key that only the tests know";

  public final OrgObject contacts;
  public final List<String> ids;

  private final Scenario s;

  public People(Scenario s, int count) {
    this.s = s;
    contacts =
        s.org.define(
            Describes.object(
                "Contact",
                "003",
                "Name:string:80",
                "Email:email:80",
                "SSN__c:string:11",
                "Birthdate:date",
                "Salary__c:currency",
                "Due__c:date"));
    ids = IntStream.range(0, count).mapToObj(i -> contacts.insert(valuesOf(i))).toList();
    s.top.put("objects", "[Contact]");
    s.write("secrets/hash-key", KEY + "\n");
  }

  public static Map<String, String> valuesOf(int i) {
    return Map.of(
        "Name",
        "Person " + i,
        "Email",
        email(i),
        "SSN__c",
        "987-65-432" + i,
        "Birthdate",
        "1961-07-0" + (i + 1),
        "Salary__c",
        "7654321.5" + i);
  }

  public static String email(int i) {
    return "zoë" + i + "@private.example";
  }

  /** The lists are in YAML's flow style, without their brackets. */
  public void protect(String exclude, String hash) {
    s.top.put(
        "privacy",
        "{exclude: [" + exclude + "], hash: [" + hash + "], hashKey: '${file:secrets/hash-key}'}");
  }

  public void protectAll() {
    protect("'*.ssn*', contact.BIRTHDATE", "'type:email', Contact.Salary__c");
  }

  public void assertNoTraceIn(String text) {
    assertThat(text).doesNotContain("private.example", "987-65-", "1961-07", "7654321.", KEY);
  }

  /** Computed without sfmirror's code. */
  public static String hash(String key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  public void assertEmailsHashedWith(String key) {
    assertThat(ids.stream().map(id -> s.db.value("sf_contact", "email", id)))
        .containsExactlyElementsOf(
            IntStream.range(0, ids.size()).mapToObj(i -> hash(key, email(i))).toList());
  }
}
