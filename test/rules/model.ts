// The inn's rules once more, in the plainest form: change a copy of everything, and test all of it.

class Refusal extends Error {}

const refuse = (code) => {
  throw new Refusal(code);
};

const live = (rows) => rows.filter((it) => !it.deleted);
const nights = ({ check_in: from, check_out: to }) => (Date.parse(to) - Date.parse(from)) / 864e5;
const next = { draft: ["confirmed", "cancelled"], confirmed: ["cancelled"], cancelled: [] };

export class Model {
  state = { hotels: [], rooms: [], bookings: [], products: [], orders: [], lines: [] };
  #clock = 0;

  /** Returns the code that refuses the write, or undefined if it has taken effect. */
  attempt(write) {
    const before = structuredClone(this.state);
    try {
      write();
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.state = before;
      return error.message;
    }
  }

  #find(table, id, sub) {
    const row = live(this.state[table]).find((it) => (it.id ?? it.sku) === id);
    return row && (!sub || row.owner === sub) ? row : refuse("not_found");
  }

  #needs(table, id) {
    if (!live(this.state[table]).some((it) => (it.id ?? it.sku) === id)) refuse("invalid_input");
  }

  /** A new row's id is a stand-in, until `name` gives it the database's. */
  #add(table, row) {
    const id = -++this.#clock;
    this.state[table].push({ id, ...row });
    return id;
  }

  /** Gives the new rows, in their order, the ids that the database has chosen. */
  name(table, ids) {
    const known = new Set(this.state[table].map(({ id }) => id));
    const fresh = ids.filter((id) => !known.has(id));
    for (const row of this.state[table].filter(({ id }) => id < 0)) {
      const id = fresh.shift();
      for (const line of table === "orders" ? this.state.lines : [])
        if (line.order_id === row.id) line.order_id = id;
      row.id = id;
    }
  }

  #verifyBooking(row) {
    if (nights(row) < 1 || nights(row) > 30) refuse("invalid_input");
    const holds = (it) => it.status !== "cancelled" && it.room_id === row.room_id;
    const others = live(this.state.bookings).filter((it) => it !== row && holds(it));
    if (
      holds(row) &&
      others.some((it) => it.check_in < row.check_out && row.check_in < it.check_out)
    )
      refuse("conflict");
    this.#verifyBeds();
  }

  #verifyBeds() {
    for (const { room_id: id, people } of live(this.state.bookings))
      if (people > this.#find("rooms", id).beds) refuse("invalid_input");
  }

  book({ status = "draft", people = 1, ...rest }) {
    this.#needs("rooms", rest.room_id);
    if (status !== "draft") refuse("conflict");
    this.#add("bookings", { status, people, ...rest });
    this.#verifyBooking(this.state.bookings.at(-1));
  }

  updateBooking({ booking_id: id, ...changes }, sub) {
    const row = this.#find("bookings", id, sub);
    if (changes.room_id) this.#needs("rooms", changes.room_id);
    const { status = row.status } = changes;
    if (status !== row.status && !next[row.status].includes(status)) refuse("conflict");
    this.#verifyBooking(Object.assign(row, changes));
  }

  deleteBooking(id, sub) {
    this.#find("bookings", id, sub).deleted = ++this.#clock;
  }

  #deleted(table, id, sub) {
    const row = this.state[table].find((it) => it.id === id && (!sub || it.owner === sub));
    if (!row) refuse("not_found");
    return row.deleted ? row : refuse("conflict");
  }

  restoreBooking(id, sub) {
    const row = this.#deleted("bookings", id, sub);
    this.#needs("rooms", row.room_id);
    delete row.deleted;
    this.#verifyBooking(row);
  }

  addRoom(room) {
    this.#needs("hotels", room.hotel_id);
    this.#add("rooms", room);
  }

  setBeds(id, beds) {
    this.#find("rooms", id).beds = beds;
    this.#verifyBeds();
  }

  deleteRoom(id, time = ++this.#clock) {
    this.#find("rooms", id).deleted = time;
    if (live(this.state.bookings).some((it) => it.room_id === id)) refuse("conflict");
  }

  saveHotel({ code, name }) {
    const row = live(this.state.hotels).find((it) => it.code === code);
    if (row) row.name = name ?? row.name;
    else this.#add("hotels", { code, name: name ?? refuse("invalid_input") });
  }

  deleteHotel(id) {
    const time = (this.#find("hotels", id).deleted = ++this.#clock);
    for (const room of live(this.state.rooms))
      if (room.hotel_id === id) this.deleteRoom(room.id, time);
  }

  restoreHotel(id) {
    const row = this.#deleted("hotels", id);
    if (live(this.state.hotels).some(({ code }) => code === row.code)) refuse("conflict");
    for (const room of this.state.rooms) if (room.deleted === row.deleted) delete room.deleted;
    delete row.deleted;
  }

  saveProduct(product) {
    const row = this.state.products.find(({ sku }) => sku === product.sku);
    if (row) Object.assign(row, product);
    else this.state.products.push("price" in product ? { ...product } : refuse("invalid_input"));
  }

  takeStock(sku, amount) {
    if ((this.#find("products", sku).stock -= amount) < 0) refuse("invalid_input");
  }

  placeOrder(lines, owner) {
    const id = this.#add("orders", { owner });
    for (const { sku, quantity } of lines) {
      this.#needs("products", sku);
      this.#add("lines", {
        order_id: id,
        sku,
        quantity,
        unit_price: this.#find("products", sku).price,
      });
    }
    const ordered = (sku) =>
      this.state.lines.reduce((sum, it) => sum + (it.sku === sku ? it.quantity : 0), 0);
    if (lines.length === 0 || lines.some(({ sku }) => ordered(sku) > 20)) refuse("invalid_input");
  }

  deleteLine(id) {
    const row = this.#find("lines", id);
    this.state.lines = this.state.lines.filter((it) => it !== row);
    if (!this.state.lines.some((it) => it.order_id === row.order_id)) refuse("invalid_input");
  }

  deleteOrder(id) {
    const row = this.#find("orders", id);
    this.state.orders = this.state.orders.filter((it) => it !== row);
    this.state.lines = this.state.lines.filter((it) => it.order_id !== id);
  }

  visible(table) {
    return live(this.state[table]).toSorted(
      (a, b) => (a.id ?? 0) - (b.id ?? 0) || (a.sku < b.sku ? -1 : 1),
    );
  }
}
