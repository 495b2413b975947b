package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Fills an org with made-up companies and deals, for the demo and for rehearsals. */
public final class SampleOrg {
  private static final List<String> COMPANIES =
      List.of(
          "Acme",
          "Blue Harbour",
          "Copperleaf",
          "Dunes & Co",
          "Émeraude",
          "Foxglove",
          "Granite Peak",
          "Halcyon",
          "Ironwood");
  private static final List<String> INDUSTRIES = List.of("Energy", "Retail", "Banking", "Media");
  private static final List<String> STAGES = List.of("Prospecting", "Negotiation", "Closed Won");

  private static final int MOST_LINES = 50;

  private final SimulatedOrg org;
  private final Random random = new Random(7);
  private final Map<String, List<String>> liveIds = new LinkedHashMap<>();

  /** The first objects are Account, Contact and Opportunity; any further ones are custom. */
  public SampleOrg(SimulatedOrg org, int objects, int rows) {
    this.org = org;
    for (int i = 0; i < objects; i++) {
      SimulatedObject object = org.define(describe(i));
      for (JsonNode field : object.fields()) {
        if (field.path("type").asText().equals("picklist")) {
          String name = field.path("name").asText();
          object.putField(Describes.picklist(name, choices(name)));
        }
      }
      List<String> ids = new ArrayList<>();
      liveIds.put(object.name(), ids);
      for (int n = 0; n < rows; n++) {
        ids.add(object.insert(values(object, n)));
      }
    }
  }

  private static ObjectNode describe(int index) {
    return switch (index) {
      case 0 ->
          Describes.object(
              "Account",
              "001",
              "Name:string:255",
              "Industry:picklist:255",
              "AnnualRevenue:currency",
              "NumberOfEmployees:int");
      case 1 ->
          Describes.object(
              "Contact",
              "003",
              "AccountId:reference",
              "LastName:string:80",
              "Email:email:80",
              "Birthdate:date");
      case 2 ->
          Describes.object(
              "Opportunity",
              "006",
              "AccountId:reference",
              "Name:string:120",
              "StageName:picklist:255",
              "Amount:currency",
              "CloseDate:date",
              "IsClosed:boolean",
              "Description:textarea:32000");
      default ->
          Describes.object(
              "Item" + (index - 2) + "__c",
              "a" + Integer.toString(36 + index, 36),
              "Name:string:80",
              "Price__c:currency",
              "Active__c:boolean");
    };
  }

  private Map<String, String> values(SimulatedObject object, int n) {
    Map<String, String> values = new HashMap<>();
    for (JsonNode field : object.fields()) {
      String name = field.path("name").asText();
      if (!name.matches("Id|IsDeleted") && !field.path("type").asText().equals("datetime")) {
        values.put(name, value(name, field.path("type").asText(), n));
      }
    }
    values.computeIfPresent(
        "IsClosed",
        (name, any) -> String.valueOf(values.getOrDefault("StageName", "").startsWith("Closed")));
    return values;
  }

  private String value(String name, String type, int n) {
    return switch (type) {
      case "reference" -> pick(liveIds.getOrDefault("Account", List.of()));
      case "picklist" -> pick(choices(name));
      case "currency" -> BigDecimal.valueOf(random.nextInt(900_000_000), 2).toPlainString();
      case "int" -> String.valueOf(5 + random.nextInt(5000));
      case "boolean" -> String.valueOf(random.nextBoolean());
      case "date" -> LocalDate.ofEpochDay(random.nextInt(20_000)).toString();
      case "email" -> "contact" + n + "@example.com";
      default ->
          COMPANIES.get(n % COMPANIES.size())
              + (n < COMPANIES.size() ? "" : " " + (n / COMPANIES.size() + 1));
    };
  }

  private static List<String> choices(String picklist) {
    return picklist.equals("Industry") ? INDUSTRIES : STAGES;
  }

  private String pick(List<String> choices) {
    return choices.isEmpty() ? "" : choices.get(random.nextInt(choices.size()));
  }

  /** Adds Salesforce Files and Attachments in turn, each on an account if there is any. */
  public void addFiles(int count) {
    SampleFiles files = new SampleFiles(org);
    for (int n = 0; n < count; n++) {
      String name = "Contract " + (n + 1) + ".txt";
      FileBody body =
          FileBody.of(
              ("A made-up contract with " + value("Name", "string", n) + ".\n")
                  .repeat(1 + random.nextInt(MOST_LINES)));
      String account = pick(liveIds.getOrDefault("Account", List.of()));
      if (n % 2 == 0) {
        files.share(files.upload(name, body), account);
      } else {
        files.attach(name, account, body);
      }
    }
  }

  public List<String> objectNames() {
    return List.copyOf(liveIds.keySet());
  }

  public List<String> ids(String object) {
    return List.copyOf(liveIds.getOrDefault(object, List.of()));
  }

  /** Makes one random change: mostly an edit, sometimes an insert or a delete. */
  public void change() {
    SimulatedObject object = org.object(pick(objectNames()));
    List<String> ids = requireNonNull(liveIds.get(object.name()));
    int dice = random.nextInt(10);
    if (dice == 0 || ids.isEmpty()) {
      ids.add(object.insert(values(object, ids.size())));
    } else if (dice == 1) {
      object.delete(ids.remove(random.nextInt(ids.size())));
    } else {
      object.update(pick(ids), values(object, random.nextInt(1000)));
    }
  }
}
