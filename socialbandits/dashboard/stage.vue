<template>
  <div class="stage">
    <div class="bar">
      <v-btn small color="primary" class="play" :disabled="!frame.can_play" @click="send({ do: 'toggle' })">{{ frame.playing ? "Pause" : "Play" }}</v-btn>
      <v-btn small :disabled="!frame.can_play" @click="send({ do: 'step' })">Step</v-btn>
      <v-btn small :color="is_stale ? 'warning' : ''" @click="send({ do: 'reset' })">Reset</v-btn>
      <b id="round" v-if="frame.network">Round {{ counted(frame.round) }}<template v-if="frame.last_round"> of {{ counted(frame.last_round) }}</template></b>
      <label>Pause at round <input type="number" min="1" v-model.number="until"></label>
      <label><input type="range" aria-label="Speed" min="0" :max="speeds.length - 1" v-model.number="gear"> <span id="speed">{{ speedInWords }}</span></label>
    </div>
    <p v-if="is_stale" class="said" role="status">The controls have changed. Press Reset to apply them; this is still the earlier run.</p>
    <p v-if="frame.problem" class="said problem" role="alert">{{ frame.problem }}</p>
    <div v-if="frame.network" class="panels">
      <div>
        <svg viewBox="-260 -190 520 375" class="network" role="img" aria-label="The network">
          <path :d="edges.path" stroke="#444" fill="none" :stroke-opacity="edges.opacity" />
          <path :d="frame.network.sight" stroke="#000" fill="none" stroke-width="1.4" :stroke-opacity="edges.path ? 0.8 : 0.15" />
          <g v-for="(node, number) in frame.network.nodes" :key="number" :class="{ node: true, absent: node.absent }" :data-arm="node.arm" :transform="`translate(${node.x} ${node.y})`" @click="pick(number)">
            <title>{{ node.about }}</title>
            <circle v-if="node.camp" class="camp" :r="1.5 * node.size + 2" :fill="node.camp" :opacity="node.absent ? 0.3 : 0.85" />
            <circle v-if="number === frame.chosen" :r="1.5 * node.size + 2" fill="none" stroke="#000" stroke-width="2" />
            <path :d="node.shape" :transform="`scale(${node.size})`" :fill="node.absent ? '#fff' : node.colour" :stroke-dasharray="node.absent ? '2 2' : null" stroke="#333" stroke-width="0.7" vector-effect="non-scaling-stroke" />
            <text v-if="frame.network.numbers_arms && node.arm >= 0" class="arm" dy="0.35em">{{ node.arm }}</text>
          </g>
          <template v-for="(node, number) in frame.network.nodes">
            <text v-if="node.label" :key="'name' + number" :class="{ name: true, leads: node.leads }" :x="node.x" :y="node.y - 1.2 * node.size - 3">{{ node.label }}</text>
          </template>
        </svg>
        <p id="followed">{{ frame.network.followed }} {{ edges.remark }} <template v-if="frame.network.numbers_arms">The number inside an agent is its arm.</template> <template v-if="frame.network.has_rests">Grey agents did not play.</template> <template v-if="frame.network.has_absent">Dashed agents are not there.</template></p>
        <p id="arms">True means{{ frame.network.has_tastes ? ", before tastes" : "" }}:
          <span v-for="(arm, number) in frame.network.arms" :key="number" class="key"><i :style="{ background: arm.colour }"></i>arm {{ number }}: {{ arm.mean }}</span>
        </p>
        <p id="camps" v-if="frame.network.homophily || frame.network.camps.length"><template v-if="frame.network.camps.length">Camps, as halos:</template>
          <span v-for="camp in frame.network.camps" :key="camp.name" class="key"><i :style="{ background: camp.colour }"></i>{{ camp.name }}</span>
          {{ frame.network.homophily }}
        </p>
        <p id="told" v-if="frame.network.told">{{ frame.network.told }}</p>
        <p id="groups" v-if="frame.network.groups.length">Groups:
          <span v-for="group in frame.network.groups" :key="group.name" class="key"><svg viewBox="-1.8 -1.8 3.6 3.6"><path :d="group.shape" fill="#555" /></svg>{{ group.name }}</span>
        </p>
      </div>
      <div class="why">
        <label>Agent
          <select aria-label="Agent" v-model="picked" @change="pick(picked)">
            <option v-for="(name, number) in menu" :key="number" :value="number">{{ name }}</option>
          </select>
          or pick one on the network
        </label>
        <p id="about">{{ frame.network.nodes[frame.chosen].about }}</p>
        <p class="fine">{{ frame.policy }}</p>
        <template v-if="frame.reasons">
          <p><b id="next">In round {{ counted(frame.reasons.round) }} it will {{ frame.reasons.arm === null ? "not play" : `play arm ${frame.reasons.arm}` }}.</b> {{ frame.reasons.why }}</p>
          <div class="rows" v-if="frame.reasons.rows.length"><table>
            <tr><th>arm</th><th v-for="term in frame.reasons.terms" :key="term.name">{{ term.name }}</th></tr>
            <tr v-for="(row, arm) in frame.reasons.rows" :key="arm" :class="{ winner: arm === frame.reasons.arm }">
              <td><i :style="{ background: frame.network.arms[arm].colour }"></i>{{ arm }}{{ arm === frame.reasons.arm ? " ◀" : "" }}</td>
              <td v-for="(cell, column) in row" :key="column">{{ cell }}</td>
            </tr>
          </table></div>
          <p class="fine"><span v-for="term in frame.reasons.terms" :key="term.name"><b>{{ term.name }}:</b> {{ term.meaning }}. </span></p>
        </template>
        <p v-else><b id="next">The run is over.</b></p>
      </div>
      <ul v-if="frame.notices.length" class="said notices"><li v-for="notice in frame.notices" :key="notice">{{ notice }}</li></ul>
      <img :src="frame.charts[0]" alt="Regret against a lone learner">
      <img :src="frame.charts[1]" alt="Each arm’s share of the agents">
    </div>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ speeds: [1, 2, 5, 10, 25, 50, 100, 250, null], gear: 5, until: "", picked: 0, orders: 0, asked: 0 }),
  computed: {
    isWaiting() {
      return this.frame.answers !== this.orders;
    },
    speedInWords() {
      const speed = this.speeds[this.gear];
      return speed ? `${speed} round${speed > 1 ? "s" : ""} a second` : "As fast as it can";
    },
  },
  created() {
    this.orders = this.frame.answers;
    this.picked = this.frame.chosen;
    this.askForNext();
  },
  destroyed() {
    clearTimeout(this.timer);
  },
  watch: {
    "frame.answers"() {
      if (!this.isWaiting) this.picked = this.frame.chosen;
      this.askForNext();
    },
    gear() {
      this.askForNext();
    },
  },
  methods: {
    counted: (number) => number.toLocaleString("en"),
    pick(agent) {
      this.picked = agent;
      this.send({ do: "pick", agent });
    },
    send(order) {
      clearTimeout(this.timer);
      this.event_order({ ...order, number: ++this.orders });
    },
    // Each order brings one frame. No round is asked for while a frame is awaited, so none queue.
    askForNext() {
      clearTimeout(this.timer);
      if (!this.frame.playing || this.isWaiting) return;
      const speed = this.speeds[this.gear];
      const wait = speed ? this.asked + 1000 / speed - Date.now() : 0;
      this.timer = setTimeout(() => {
        this.asked = Date.now();
        this.send({ do: "advance", speed, until: Math.floor(this.until) || null });
      }, Math.max(10, wait));
    },
  },
};
</script>
