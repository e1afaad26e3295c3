-- Decides a batch of requests in order. It mirrors the meters of dev.weir.limit, and a property
-- test holds the two to the same answers. Batch.java writes the argument and reads the answer.
-- Times are microseconds. Every number is whole and exact in a double.
-- Redis's Lua hashes each byte of each string that it meets, so the argument and answer are terse.

local pack, unpack_at, sub, floor, call = struct.pack, struct.unpack, string.sub, math.floor, redis.call
local keys, batch = KEYS, ARGV[1]

local FORMAT, CELL, CELL_BYTES, ENTRY, ENTRY_BYTES = 1, '<Bddddddd', 57, '<dd', 16
local ANSWER, BRIEF_ANSWER, BRIEF = '<Bdddddd', '<Bdddd', 8
local MAX, NEVER, UNREADABLE = 2 ^ 52, 2 ^ 53, 2 ^ 54

-- The vocabulary of Line.java.
local TOKEN, LEAKY, FIXED, SLIDING, IN_FLIGHT = 0, 1, 2, 3, 4
local ENFORCE, SHADOW, HELD, ADJUST, READ, FORGET = 0, 1, 2, 3, 4, 5
local MORE, IF_PLENTY = 1, 2
local LEFT, TAKEN, VIOLATED, REVOKED, UNKNOWN = 0, 1, 2, 3, 4

-- A cell is a list, which is cheaper to make than a record:
--   1 at     the key's own time, which never goes back
--   2 skew   how far that is ahead of the server's, which may
--   3 born   when it last stopped being whole
--   4 used   permits
--   5 count  a bucket's rate when it was last used
--   6 part   a bucket's level is used - part / period
--   7 mark   a bucket's running total of costs; a window's end; a log's last expiry
--   8 log    pairs of expiry and permits, oldest first
--   9 kind, 10 period (for a fixed window, when the open one ends), 11 whether to write it
--   12 the last second of the value that was read

local time = call('TIME')
local clock = time[1] * 1000000 + time[2]

-- Only the caller knows time zones, so it lists the boundaries around the time that it expects.
local calendars, position = unpack_at('<H', batch)
local ends, steps = {}, {}
for i = 1, calendars do
  local from, first, step, to
  from, first, step, to, position = unpack_at('<dddd', batch, position)
  if clock < from or clock >= to then
    return pack('<d', clock)
  end
  ends[i] = clock < first and first or clock + step - (clock - first) % step
  steps[i] = step
end

-- min(MAX, floor((a * b + c) / d)) and the remainder, where a double cannot hold the product.
local function divide(a, b, c, d)
  local q = 0
  if a * b >= MAX then
    if a > b then
      a, b = b, a
    end
    q, b = a * floor(b / d), b % d
    local whole = 0
    while a * b >= MAX do
      if a % 2 == 1 then
        q, c = q + whole + floor((c + b) / d), (c + b) % d
      end
      a, whole, b = floor(a / 2), whole * 2, b * 2
      if b >= d then
        whole, b = whole + 1, b - d
      end
    end
    q = q + a * whole
  end
  c = a * b + c
  local r = c % d
  q = q + (c - r) / d
  return q < MAX and q or MAX, r
end

-- The second, on the server's clock, in which a value becomes whole. Its key outlives that second.
local function last_second(kind, period, at, skew, used, count, part, mark)
  local whole = (kind <= LEAKY and at + (used * period - part) / count or mark) - skew
  whole = whole < NEVER and whole or NEVER
  return whole - whole % 1000000
end

-- Brings a stored value up to now. False if it is not in this format.
local function open(value, kind, period)
  local step, second
  if kind == FIXED then
    period, step = ends[period], steps[period]
  end
  if value then
    local size = #value - CELL_BYTES
    if size < 0 or size % ENTRY_BYTES ~= 0 then
      return false
    end
    local format, at, skew, born, used, count, part, mark = unpack_at(CELL, value)
    if format ~= FORMAT or (size > 0) ~= (kind >= SLIDING) then
      return false
    end
    second = last_second(kind, period, at, skew, used, count, part, mark)
    local now, log = clock + skew, ''
    local stepped = now < at
    if kind == FIXED then
      if stepped then
        -- The open window lasts until the first boundary after it would have ended anyway.
        mark = now + mark - at <= period and period or math.min(mark, period + step)
      end
    elseif stepped then
      now, skew = at, at - clock
    end
    if kind <= LEAKY then
      local drained
      drained, part = divide(now - at, count, part, period)
      used = used - drained
    elseif mark <= now then
      used = 0
    elseif kind >= SLIDING then
      local head = CELL_BYTES + 1
      local expiry, permits, after = unpack_at(ENTRY, value, head)
      while expiry <= now do
        used, head = used - permits, after
        expiry, permits, after = unpack_at(ENTRY, value, head)
      end
      log = sub(value, head)
    end
    if used > 0 then
      return { now, skew, born, used, count, part, mark, log, kind, period, stepped, second }
    end
  end
  return { clock, 0, 0, 0, 0, 0, 0, '', kind, period, false, second }
end

-- How long until at most so many permits are in use, where more are now.
local function time_until(cell, target)
  local kind = cell[9]
  if kind <= LEAKY then
    return (divide(cell[4] - target, cell[10], cell[5] - 1 - cell[6], cell[5]))
  elseif kind == IN_FLIGHT then
    return 1
  elseif kind == FIXED or target == 0 then
    return cell[7] - cell[1]
  end
  local log, used, at, expiry, permits = cell[8], cell[4], 1, 0, 0
  while used > target do
    expiry, permits, at = unpack_at(ENTRY, log, at)
    used = used - permits
  end
  return expiry - cell[1]
end

-- Notes the rate, and tells how long until the cost fits.
local function look(cell, count, room)
  if count == 0 then
    return NEVER
  elseif cell[5] ~= count then
    -- A bucket drains at the rate that it records, so the promised wait needs this written.
    cell[5] = count
    cell[11] = cell[11] or (cell[4] > 0 and cell[9] <= LEAKY)
  end
  return room < 0 and NEVER or cell[4] <= room and 0 or time_until(cell, room)
end

local function take(cell, cost)
  local now, used, kind, period = cell[1], cell[4], cell[9], cell[10]
  if used == 0 then
    cell[3], cell[6], cell[7], cell[8] = now, 0, 0, ''
  end
  cell[4], cell[11] = used + cost, true
  if kind <= LEAKY then
    cell[7] = (cell[7] + cost) % MAX
  elseif kind == FIXED then
    if used == 0 then
      cell[7] = period
    end
  else
    if cell[5] > 128 or kind == IN_FLIGHT then
      now = now + -now % floor((period + 127) / 128)
    end
    local log, last = cell[8], cell[7]
    local expiry = now + period > last and now + period or last
    -- Only settling can fill a log. Its newest entry then moves later, which frees nothing early.
    if expiry == last or #log >= 512 * ENTRY_BYTES then
      cost = cost + unpack_at('<d', log, #log - 7)
      log = sub(log, 1, -ENTRY_BYTES - 1)
    end
    cell[7], cell[8] = expiry, log .. pack(ENTRY, expiry, cost)
  end
end

local function refill(cell, cost, count, capacity, max_wait, born, mark, taken_at)
  local used, part, period = cell[4], cell[6], cell[10]
  local later = born == cell[3] and (cell[7] - mark) % MAX or used
  if later >= MAX / 2 or (later > 0 and max_wait > 0 and used > capacity) then
    return
  elseif later == 0 then
    cell[7] = (mark - cost) % MAX
  end
  if used - cost > later then
    cell[4] = used - cost
    return
  end
  local elapsed = math.max(0, cell[1] - taken_at)
  local refilled, rest = divide(elapsed, math.max(count, cell[5]), 0, period)
  if refilled < cost then
    used, part = used - cost + refilled, part - rest
    if part < 0 then
      used, part = used + 1, part + period
    end
  end
  cell[4], cell[6] = math.max(0, math.min(used, later)), used > later and 0 or part
end

local function unlog(cell, cost, mark)
  local log = cell[8]
  for at = #log - ENTRY_BYTES + 1, 1, -ENTRY_BYTES do
    local expiry, permits, after = unpack_at(ENTRY, log, at)
    if expiry == mark then
      local kept = permits > cost and pack(ENTRY, expiry, permits - cost) or ''
      log = sub(log, 1, at - 1) .. kept .. sub(log, after)
      cell[4], cell[8] = cell[4] - math.min(permits, cost), log
      cell[7] = log == '' and 0 or unpack_at('<d', log, #log - ENTRY_BYTES + 1)
    end
    if expiry <= mark then
      return
    end
  end
end

-- Returns as much of a charge as can go back without creating a permit.
local function give_back(cell, cost, count, burst, max_wait, born, mark, taken_at)
  local kind = cell[9]
  if cell[4] == 0 or cost == 0 or (kind > LEAKY and born ~= cell[3]) then
    return
  elseif kind <= LEAKY then
    refill(cell, cost, count, kind == LEAKY and 1 or burst, max_wait, born, mark, taken_at)
  elseif kind == FIXED then
    cell[4] = math.max(0, cell[4] - cost)
  else
    unlog(cell, cost, mark)
  end
  cell[11] = true
end

local values, cells = call('MGET', unpack(keys)), {}

-- MGET shows a key of another type as absent, and SET would replace it.
local absent = {}
for i = 1, #keys do
  if not values[i] then
    absent[#absent + 1] = keys[i]
  end
end
if #absent > 0 and call('EXISTS', unpack(absent)) > 0 then
  for i = 1, #keys do
    values[i] = values[i] or (call('EXISTS', keys[i]) == 1 and '')
  end
end

local answers, all_terms = { pack('<d', clock) }, {}

-- Looks at one request's lines on the way down, and acts on them on the way back up. The request
-- is held for `hold`, and is refused if some line needs longer than that.
local function decide(line, hold, needed)
  local link, key, number, born, mark, taken_at, back
  link, key, number, position = unpack_at('<BHH', batch, position)
  local terms = all_terms[number]
  if not terms then
    -- They follow the first line that has them.
    terms = { unpack_at('<BBddddd', batch, position) }
    all_terms[number], position = terms, terms[8]
  end
  local role, kind, count, burst, period, cost, max_wait =
    terms[1], terms[2], terms[3], terms[4], terms[5], terms[6], terms[7]
  if role >= HELD then
    born, mark, taken_at, back, position = unpack_at('<dddd', batch, position)
  end
  local cell = cells[key]
  if not cell then
    cell = open(values[key], kind, period)
    cells[key] = cell
  end
  local capacity = kind == TOKEN and burst or kind == LEAKY and cost or count
  local wait = 0
  if not cell then
    needed = UNREADABLE
  elseif role >= READ then
    -- An operator's line, which comes on its own.
    if role == FORGET then
      cell[4], cell[11] = 0, true
    end
    answers[line] =
      pack(ANSWER, LEFT, cell[4], cell[4] > 0 and time_until(cell, 0) or 0, 0, 0, cell[5], 0)
    return line, hold, needed
  elseif role ~= ADJUST then
    wait = look(cell, count, capacity - cost)
    if role == ENFORCE and wait > 0 then
      if max_wait > 0 and wait < NEVER then
        hold = math.max(hold, wait)
      end
      if wait > max_wait then
        needed = math.max(needed, max_wait > 0 and NEVER or wait)
      end
    end
  end

  local last = line
  if link == MORE then
    last, hold, needed = decide(line + 1, hold, needed)
  end
  if needed == UNREADABLE then
    answers[line] = pack(ANSWER, UNKNOWN, 0, 0, 0, 0, 0, 0)
    return last, hold, needed
  end

  local result = LEFT
  if role <= SHADOW then
    if wait > (max_wait > 0 and max_wait or hold) then
      result = VIOLATED
    elseif needed <= hold and (hold == 0 or (max_wait > 0 and role == ENFORCE))
      and (link ~= IF_PLENTY or capacity - cell[4] >= 1000 * cost) then
      take(cell, cost)
      result = TAKEN
    end
  elseif role == ADJUST then
    give_back(cell, back, count, burst, max_wait, born, mark, taken_at)
    if cost > 0 then
      look(cell, count, MAX)
      take(cell, math.min(cost, MAX / 2 - cell[4]))
      result = TAKEN
    end
  elseif needed > hold then
    give_back(cell, back, count, burst, max_wait, born, mark, taken_at)
    wait = look(cell, count, capacity - cost)
    result = REVOKED
  end

  local used = cell[4]
  local left = capacity - used
  if kind == LEAKY then
    left = math.min(burst, 1 + divide(max_wait, count, used > 0 and cell[6] or 0, period) - used)
  end
  -- A brief answer leaves out the last two numbers, which are as usual.
  local brief = wait == 0 and cell[1] == clock
  answers[line] = pack(brief and BRIEF_ANSWER or ANSWER, brief and BRIEF + result or result,
    count > 0 and left > 0 and left or 0, used > 0 and time_until(cell, 0) or 0,
    cell[3], cell[7], wait, cell[1])
  return last, hold, needed
end

local line, size = 1, #batch
while position <= size do
  line = decide(line + 1, 0, 0)
end

-- Turning a number into text is dear, and most keys of a batch live equally long.
local texts, this_second = {}, clock - clock % 1000000
for i = 1, #keys do
  local cell = cells[i]
  if cell and cell[11] then
    if cell[4] == 0 then
      call('DEL', keys[i])
    else
      local at, skew, used, count, part, mark, kind =
        cell[1], cell[2], cell[4], cell[5], cell[6], cell[7], cell[9]
      local value = pack(CELL, FORMAT, at, skew, cell[3], used, count, part, mark)
      if kind >= SLIDING then
        value = value .. cell[8]
      end
      local second = last_second(kind, cell[10], at, skew, used, count, part, mark)
      if second == cell[12] and #value >= #values[i] then
        -- Its expiry is right already, and writing in place costs half as much.
        call('SETRANGE', keys[i], '0', value)
      else
        local text = texts[second]
        if not text then
          text = string.format('%d', (second - this_second) / 1000000 + 1)
          texts[second] = text
        end
        call('SET', keys[i], value, 'EX', text)
      end
    end
  end
end
return table.concat(answers)
