import List from "./list";
import people from "./people.json";

// A text this long travels as a counted row of the payload, and not as a JSON string.
const terms = `${"We answer within a week. ".repeat(45)}Urgent repairs: ${people[1].email}.`;

export default function Team() {
  return <><List people={people} /><p>{terms}</p></>;
}
