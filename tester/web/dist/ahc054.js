"use strict";(()=>{var E=`:root {
  --revealed: #fffdf6;
  --hidden: #c3c8d1;
  --tree: #232b33;
  --treant: #3d85c6;
  --flower: #d6338c;
  --pollen: #ffe14d;
  --route: #6a1fb0;
  --adventurer: #ffb000;
  --heat: #ec7a08;
}

@media (prefers-color-scheme: dark) {
  :root {
    --revealed: #3f4652;
    --hidden: #0b0d11;
    --tree: #e3e8ee;
    --treant: #4f9be0;
    --flower: #ff70bd;
    --route: #f3e27a;
    --heat: #d9600a;
  }
}

#player {
  outline: none;
}
#controls label {
  white-space: nowrap;
}
#play {
  width: 5em;
  font-weight: 600;
}
#scrub {
  flex: 1 1 200px;
}
#turn {
  width: 7em;
}

#stage {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 300px;
  gap: 10px;
  align-items: start;
}
#player:not(.pair) #stage {
  grid-template-columns: minmax(0, 1fr) minmax(300px, 38%);
}
#stage .plot {
  height: 210px;
  cursor: pointer;
}
#cursor {
  position: absolute;
  border-left: 2px solid var(--bad);
  pointer-events: none;
}

/* The panels share rows, so two boards stay level whatever is written above them. */
#panels {
  display: grid;
  grid-auto-flow: column;
  grid-auto-columns: minmax(0, 1fr);
  gap: 0 10px;
}
#panels section {
  display: grid;
  grid-row: span 4;
  grid-template-rows: subgrid;
  gap: 8px;
}
#panels .notices {
  display: grid;
  align-content: start;
  gap: 6px;
}
#panels .status {
  min-height: 2.9em;
  text-align: center;
}
#panels .status span {
  white-space: nowrap;
}
#panels canvas {
  width: min(100%, max(320px, 100vh - 310px));
  aspect-ratio: 1;
  justify-self: center;
  outline: 1px solid var(--border);
}

#legend {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 5px 8px;
  font-size: 13px;
}
#legend div {
  display: flex;
  align-items: center;
  gap: 6px;
}
#legend canvas {
  flex: none;
  width: 18px;
  height: 18px;
  outline: 1px solid var(--border);
}
#keys {
  display: grid;
  grid-template-columns: auto 1fr;
  gap: 1px 12px;
  margin: 0;
  font-size: 13px;
}
#keys dt {
  font-weight: 600;
}
#keys dd {
  margin: 0;
  color: var(--muted);
}

@media (max-width: 900px) {
  #stage,
  #player:not(.pair) #stage {
    grid-template-columns: minmax(0, 1fr);
  }
}

@media (max-width: 600px) {
  #panels {
    grid-auto-flow: row;
    row-gap: 10px;
  }
  #controls {
    gap: 5px 6px;
    padding: 6px 8px;
    font-size: 13px;
  }
  #controls :is(button, select, [type="number"]) {
    padding-inline: 7px;
  }
  #scrub {
    flex-basis: 100px;
    min-width: 0;
  }
  #panels .notice {
    flex-wrap: wrap;
    gap: 4px;
  }
  #keys {
    display: none;
  }
}
`;function h(a,t,e=document){let n=e.querySelector(a);if(!(n instanceof t))throw new Error(`the page has no ${a}`);return n}function v(a,t,...e){let n=document.createElement(a);return t&&(n.className=t),n.append(...e),n}function S(a,t){let e=v("button","",a);return e.addEventListener("click",t),e}function C(a){return document.createRange().createContextualFragment(a)}function m(a){return getComputedStyle(document.documentElement).getPropertyValue(`--${a}`).trim()}function L(a,t){matchMedia("(prefers-color-scheme: dark)").addEventListener("change",a,{signal:t})}function $({target:a,ctrlKey:t,metaKey:e,altKey:n}){return t||e||n||a instanceof Element&&a.matches("textarea, [contenteditable], input:not([type=checkbox], [type=range])")}var I=new Intl.NumberFormat("en-US",{maximumSignificantDigits:21});function f(a){return I.format(a)}function H(a,t){return Chart.getChart(a)?.destroy(),Chart.defaults.animation=!1,Chart.defaults.maintainAspectRatio=!1,Chart.defaults.parsing=!1,Chart.defaults.locale="en-US",Chart.defaults.color=m("muted"),Chart.defaults.font.family=getComputedStyle(document.body).fontFamily,Object.assign(Chart.defaults.plugins.legend.labels,{usePointStyle:!0,boxHeight:8}),new Chart(a,t)}function F(a){for(let t of a.querySelectorAll("canvas"))Chart.getChart(t)?.destroy()}function T(a){return{title:{display:!0,text:a},grid:{color:m("grid")}}}function A(a,t,e,n=!1){return{label:a,data:t,showLine:!0,pointRadius:0,pointStyle:"line",borderWidth:n?1.5:2,borderColor:m(e),borderDash:n?[5,3]:[]}}var j=.4;function M(){let a=(r,d,c)=>{let[l,u]=[m(r),new Path2D(d)];return(p,y,x)=>{p.translate(y,x),c?Object.assign(p,{strokeStyle:l,lineWidth:c}).stroke(u):Object.assign(p,{fillStyle:l}).fill(u),p.translate(-y,-x)}},t=(r,d)=>{let c=m(r);return(l,u,p)=>{l.fillStyle=c,l.fillRect(u-d/2,p-d/2,d,d)}},e=(...r)=>(d,c,l)=>r.forEach(u=>u(d,c,l)),n=(r,d=0,c=0)=>`M${d-r} ${c}a${r} ${r} 0 1 0 ${2*r} 0a${r} ${r} 0 1 0 ${-2*r} 0`,s="M0 -.6L.6 0L0 .6L-.6 0z",i=`M-.5 -.5l1 1m0 -1l-1 1${n(1.1)}`,o=[0,1,2,3,4].map(r=>r*2*Math.PI/5).map(r=>n(.24,.33*Math.sin(r),-.33*Math.cos(r)));return{revealed:t("revealed",1),hidden:t("hidden",1),heat:t("heat",1),tree:a("tree","M0 -.48L.48 .44H-.48z"),treant:t("treant",.86),flower:e(a("flower",o.join("")),a("pollen",n(.17))),route:a("route","M-.5 0h1",.2),destination:e(a("revealed",s,.34),a("route",s,.18)),adventurer:e(a("adventurer",n(.42)),a("text",n(.42),.12)),fault:e(a("revealed",i,.4),a("bad",i,.22))}}function P(a,t){let e=Math.max(1,Math.ceil(a.clientWidth*devicePixelRatio/t));(a.height!==e*t||a.width!==a.height)&&(a.width=a.height=e*t);let n=a.getContext("2d");return n.setTransform(e,0,0,e,e/2,e/2),n.globalAlpha=1,n.lineJoin="round",n}function B(a,t){let e=P(a,1);for(let n of(a.dataset.key??"").split(" "))n==="unseen"?e.globalAlpha=j:t[n](e,0,0),e.scale(.78,.78)}function N(a,{n:t,trees:e,flower:n},s,i,o){let r=P(a,t),d=(l,u,p=1)=>{r.globalAlpha=p,u(r,l%t,Math.floor(l/t))},c=l=>s.revealed[l]?1:j;r.fillStyle=m("revealed"),r.fillRect(-.5,-.5,t,t),s.revealed.forEach((l,u)=>l||d(u,i.hidden)),s.planted.forEach((l,u)=>l&&d(u,i.treant,c(u))),e.forEach(l=>d(l,i.tree,c(l))),o.hottest&&s.visits.forEach((l,u)=>l&&d(u,i.heat,.1+.9*l/o.hottest)),o.route&&(r.beginPath(),s.route.forEach(l=>r.lineTo(l%t,Math.floor(l/t))),Object.assign(r,{strokeStyle:m("route"),lineWidth:.2,globalAlpha:1}).stroke()),d(n,i.flower),s.route.length&&d(s.route[s.route.length-1],i.destination),d(s.position,i.adventurer),s.fault!==null&&d(s.fault,i.fault)}var z="ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";function R({start:a,length:t,steps:e},n){let s=[-n,n,-1,1],i=new Uint16Array(t+1);i[0]=a;for(let o=0;o<t;o++){let r=z.indexOf(e[Math.floor(o/3)]);i[o+1]=i[o]+s[r>>2*(o%3)&3]}return i}var b=class{constructor(t,e){this.side=t,this.n=e,this.walk=R(t.walk,e)}frame(t){let{lastTurn:e,plans:n,revealedOn:s,plantedOn:i,fault:o}=this.side,r=Math.min(t,e),d=Math.min(r,this.walk.length-1),c=this.walk[d],l=n.findLast(g=>g.turn<=d),u=l?R(l.route,this.n).slice(d+1-l.turn):new Uint16Array,p=new Uint32Array(this.n*this.n);for(let g=0;g<=d;g++)p[this.walk[g]]++;let y=g=>g>=0&&g<=r,x=o?.cell?o.cell[0]*this.n+o.cell[1]:c;return{turn:r,position:c,route:u,queueTaken:l?.queueTaken??0,revealed:s.map(y),planted:i.map(y),visits:p,fault:o&&o.turn<=r?x:null}}destinationTurns(){let{plans:t}=this.side;return t.filter((n,s)=>n.queueTaken!==t[s-1]?.queueTaken).map(n=>n.turn)}hiddenByTurn(){let{revealedOn:t,lastTurn:e}=this.side,n=t.filter(i=>i>=0).sort((i,o)=>i-o),s=new Map(n.map((i,o)=>[i,t.length-o-1]));return s.set(e,t.length-n.length),Array.from(s,([i,o])=>({x:i,y:o}))}};var w=class{constructor(t,e,n,s){this.replay=t,this.timeline=new b(e,t.n),this.frame=this.timeline.frame(0),this.element=h("section",HTMLElement,document.importNode(n.content,!0)),this.canvas=h("canvas",HTMLCanvasElement,this.element),this.status=h(".status",HTMLElement,this.element),h(".label",HTMLElement,this.element).textContent=e.label,h(".outcome",HTMLElement,this.element).textContent=e.outcome;let i=(c,{turn:l,text:u})=>{let p=S(`Go to turn ${f(l)}`,()=>s(l));return v("p",`notice ${c}`,v("span","",u),p)},o=h(".notices",HTMLElement,this.element),{fault:r,sighting:d}=e;r&&o.append(i("fault bad",r)),d?o.append(i(`sighting ${d.bad?"bad":"good"}`,d)):o.append(v("p","notice sighting","The flower was never seen.")),this.canvas.addEventListener("pointermove",c=>this.describeCell(c))}draw(t,e){let{turn:n,position:s,route:i,queueTaken:o,revealed:r}=this.frame,{flower:d,flowerRank:c}=this.replay;N(this.canvas,this.replay,this.frame,t,e);let l=i.at(-1),u=[`Turn ${f(n)}`,`at ${this.name(s)}`];l===d?u.push("heading for the flower"):l!==void 0&&(u.push(`heading for ${this.name(l)}`),o<=c&&u.push(`queue entry ${f(o)}`)),u.push(`${f(r.filter(p=>!p).length)} hidden`),this.status.replaceChildren(...u.flatMap(p=>[" \xB7 ",v("span","",p)]).slice(1))}name(t){return`(${Math.floor(t/this.replay.n)}, ${t%this.replay.n})`}describeCell({offsetX:t,offsetY:e}){let{n}=this.replay,[s,i]=[e,t].map(l=>Math.max(0,Math.min(n-1,Math.floor(l/this.canvas.clientWidth*n)))),o=s*n+i,{plantedOn:r,revealedOn:d}=this.timeline.side,c=[this.name(o),`visits so far: ${this.frame.visits[o]}`];r[o]>=0&&c.push(`planted on turn ${r[o]}`),c.push(d[o]>=0?`revealed on turn ${d[o]}`:"never revealed"),this.canvas.title=c.join(`
`)}};var O=`<div id="player" class="stack" tabindex="-1">
  <div id="controls" class="card bar sticky">
    <button data-press="home" aria-label="First turn" title="First turn">|&lt;</button>
    <button data-press="arrowleft" aria-label="Step back" title="Step back">&lt;</button>
    <button data-press=" " id="play">Play</button>
    <button data-press="arrowright" aria-label="Step forward" title="Step forward">&gt;</button>
    <button data-press="end" aria-label="Last turn" title="Last turn">&gt;|</button>
    <input id="scrub" type="range" min="0" value="0" aria-label="Scrub" />
    <label
      >Turn <input id="turn" type="number" min="0" value="0" autocomplete="off" />
      <span id="last-turn" class="muted"></span
    ></label>
    <select id="speed" autocomplete="off" aria-label="Speed">
      <option value="5">5 turns/s</option>
      <option value="20">20 turns/s</option>
      <option value="100" selected>100 turns/s</option>
      <option value="500">500 turns/s</option>
      <option value="2000">2,000 turns/s</option>
    </select>
    <span class="bar">
      <label><input id="route" type="checkbox" checked /> Route</label>
      <label><input id="heat" type="checkbox" /> Heat map</label>
    </span>
  </div>
  <div id="stage">
    <div id="panels"></div>
    <aside class="stack">
      <section class="card">
        <h2>Hidden cells left</h2>
        <div class="plot">
          <canvas id="hidden-chart" role="img" aria-label="Hidden cells left against turn"></canvas>
          <div id="cursor"></div>
        </div>
      </section>
      <section id="legend" class="card" aria-label="Legend">
        <div><canvas data-key="revealed"></canvas>Revealed</div>
        <div><canvas data-key="hidden"></canvas>Hidden</div>
        <div><canvas data-key="revealed tree"></canvas>First tree</div>
        <div><canvas data-key="hidden unseen tree"></canvas>Hidden tree</div>
        <div><canvas data-key="revealed treant"></canvas>Treant</div>
        <div><canvas data-key="hidden unseen treant"></canvas>Hidden treant</div>
        <div><canvas data-key="revealed adventurer"></canvas>Adventurer</div>
        <div><canvas data-key="revealed flower"></canvas>Flower</div>
        <div><canvas data-key="revealed destination"></canvas>Destination</div>
        <div><canvas data-key="revealed route"></canvas>Believed route</div>
        <div><canvas data-key="revealed fault"></canvas>Fault</div>
        <div><canvas data-key="heat"></canvas><span id="hottest"></span></div>
      </section>
      <dl id="keys" class="card" aria-label="Keys">
        <dt>Space</dt>
        <dd>play or pause</dd>
        <dt>\u2190 \u2192</dt>
        <dd>step; with Shift, 100 turns</dd>
        <dt>Home End</dt>
        <dd>first or last turn</dd>
        <dt>P N</dt>
        <dd>previous or next destination</dd>
        <dt>F</dt>
        <dd>first sight of the flower</dd>
        <dt>H R</dt>
        <dd>heat map, route</dd>
        <dt>\u2212 +</dt>
        <dd>slower or faster</dd>
      </dl>
    </aside>
  </div>
  <template id="panel">
    <section class="card">
      <h2><span class="label"></span><span class="outcome"></span></h2>
      <div class="notices"></div>
      <canvas role="img" aria-label="The forest"></canvas>
      <p class="status muted"></p>
    </section>
  </template>
</div>
`;var U=100,_=["ArrowLeft","ArrowRight","Home","End"],k=class{constructor(t,e,{turn:n=0,onTurn:s}){t.append(C(O));let i=h("#player",HTMLElement,t);this.root=i,this.slider=h("#scrub",HTMLInputElement,i),this.turnField=h("#turn",HTMLInputElement,i),this.playButton=h("#play",HTMLButtonElement,i),this.speed=h("#speed",HTMLSelectElement,i),this.heat=h("#heat",HTMLInputElement,i),this.route=h("#route",HTMLInputElement,i),this.shapes=M();let o=h("#panel",HTMLTemplateElement,i);this.panels=e.sides.map(r=>new w(e,r,o,d=>this.jump(d))),this.chart=void 0,this.turn=0,this.lastTurn=Math.max(...e.sides.map(r=>r.lastTurn)),this.tick=0,this.listening=new AbortController,this.resizes=new ResizeObserver(()=>this.draw()),h("#panels",HTMLElement,i).append(...this.panels.map(r=>r.element)),i.classList.toggle("pair",this.panels.length>1),this.slider.max=this.turnField.max=String(this.lastTurn),h("#last-turn",HTMLElement,i).textContent=`of ${f(this.lastTurn)}`,this.restyle(),this.show(n||0),this.onTurn=s,this.listen(),this.takeKeyboard()}destroy(){this.onTurn=void 0,cancelAnimationFrame(this.tick),this.listening.abort(),this.resizes.disconnect(),F(this.root),this.root.remove()}listen(){let t={" ":()=>this.tick?this.pause():this.play(),arrowleft:s=>this.jump(this.turn-s),arrowright:s=>this.jump(this.turn+s),home:()=>this.jump(0),end:()=>this.jump(this.lastTurn),p:()=>this.jump(this.destinationTurns().findLast(s=>s<this.turn)??0),n:()=>this.jump(this.destinationTurns().find(s=>s>this.turn)??this.lastTurn),f:()=>this.jumpToSighting(),h:()=>this.heat.click(),r:()=>this.route.click(),"-":()=>this.changeSpeed(-1),"+":()=>this.changeSpeed(1),"=":()=>this.changeSpeed(1)};for(let s of this.root.querySelectorAll("button")){let{press:i}=s.dataset;i&&s.addEventListener("click",()=>t[i](1))}let{signal:e}=this.listening,n=s=>{let i=t[s.key.toLowerCase()];!i||this.belongsToBrowser(s)||(s.preventDefault(),s.target===this.turnField&&this.takeKeyboard(),i(s.shiftKey?U:1))};document.addEventListener("keydown",n,{signal:e}),this.root.addEventListener("click",({detail:s,target:i})=>{s>0&&i!==this.turnField&&i!==this.speed&&this.takeKeyboard()}),this.slider.addEventListener("input",()=>this.jump(this.slider.valueAsNumber)),this.listenToTurnField();for(let s of[this.heat,this.route])s.addEventListener("change",()=>this.draw());this.resizes.observe(h("#panels",HTMLElement,this.root)),L(()=>this.restyle(),e)}listenToTurnField(){let t=this.turnField;t.addEventListener("focus",()=>{this.pause(),t.select()}),t.addEventListener("change",()=>this.jump(t.value?t.valueAsNumber:this.turn)),t.addEventListener("keydown",e=>{e.key!=="Enter"&&e.key!=="Escape"||(e.preventDefault(),e.key==="Escape"&&(t.value=String(this.turn)),this.takeKeyboard())})}takeKeyboard(){this.root.focus({preventScroll:!0})}belongsToBrowser(t){let{key:e,target:n,ctrlKey:s,metaKey:i,altKey:o}=t;if(n===this.turnField)return s||i||o||_.includes(e);let r=n instanceof Element&&n.matches("button, summary, [type=checkbox]");return $(t)||e===" "&&r}restyle(){this.shapes=M();for(let e of h("#legend",HTMLElement,this.root).querySelectorAll("canvas"))B(e,this.shapes);let t=this.panels.map(({timeline:e},n)=>({...A("AB"[n],e.hiddenByTurn(),n?"b":"a",n<this.panels.length-1),stepped:!0}));this.chart=H(h("#hidden-chart",HTMLCanvasElement,this.root),{type:"scatter",data:{datasets:t},options:{events:["click"],onClick:({x:e},n,s)=>this.jump(s.scales.x.getValueForPixel(e??0)??0),scales:{x:{...T("turn"),min:0,max:this.lastTurn,ticks:{maxRotation:0,precision:0,includeBounds:!1}},y:{...T("hidden cells"),min:0}},plugins:{legend:{display:t.length>1},tooltip:{enabled:!1}}},plugins:[{id:"cursor",afterRender:e=>this.moveCursor(e)}]}),this.draw()}moveCursor({chartArea:t,scales:e}){Object.assign(h("#cursor",HTMLElement,this.root).style,{left:`${e.x.getPixelForValue(this.turn)}px`,top:`${t.top}px`,height:`${t.height}px`})}draw(){for(let n of this.panels)n.frame=n.timeline.frame(this.turn);let t=Math.max(...this.panels.map(n=>Math.max(...n.frame.visits))),e={route:this.route.checked,hottest:this.heat.checked?t:0};for(let n of this.panels)n.draw(this.shapes,e);h("#hottest",HTMLElement,this.root).textContent=`Visits, up to ${f(t)}`,this.chart&&this.moveCursor(this.chart)}show(t){this.turn=Math.max(0,Math.min(Math.round(t),this.lastTurn)),this.slider.value=this.turnField.value=String(this.turn),this.draw()}jump(t){this.show(t),this.pause()}jumpToSighting(){let t=this.panels.flatMap(({timeline:e})=>e.side.sighting?.turn??[]);t.sort((e,n)=>e-n),t.length&&this.jump(t.find(e=>e>this.turn)??t[0])}destinationTurns(){return this.panels.flatMap(({timeline:e})=>e.destinationTurns()).sort((e,n)=>e-n)}changeSpeed(t){let{selectedIndex:e,length:n}=this.speed;this.speed.selectedIndex=Math.max(0,Math.min(e+t,n-1))}play(){let t=this.turn<this.lastTurn?this.turn:0,e=performance.now(),n=()=>{let s=performance.now();t+=(s-e)/1e3*Number(this.speed.value),e=s,Math.floor(t)!==this.turn&&this.show(Math.floor(t)),this.turn<this.lastTurn?this.tick=requestAnimationFrame(n):this.pause()};this.tick=requestAnimationFrame(n),this.playButton.textContent="Pause"}pause(){cancelAnimationFrame(this.tick),this.tick=0,this.playButton.textContent="Play",this.onTurn?.(this.turn)}};var K=new CSSStyleSheet;K.replaceSync(E);document.adoptedStyleSheets.push(K);var G=(a,t,e)=>new k(a,t,e);globalThis.mountReplay=G;})();
